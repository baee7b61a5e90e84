/** Text that a spreadsheet would evaluate. A lone sign, a negative number or a word like `-ing` does not match. */
const FORMULA = /^'*(=.|[-+@].*[(|!])/s;

/** Puts an apostrophe before a formula, which makes a spreadsheet show it as text. */
export function escapeFormula(value: string): string {
  return FORMULA.test(value) ? `'${value}` : value;
}
