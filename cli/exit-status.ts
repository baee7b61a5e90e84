export const EXIT_STATUS = { failure: 1, badInput: 2, interrupted: 130 } as const;
