// The selection strategies, each exported under its name for `--search`. To add one, add a directory and a line here.
export { rfe } from './elimination/strategy.ts';
export { exhaustive } from './exhaustive/strategy.ts';
export { genetic } from './genetic/strategy.ts';
export { guided } from './guided/strategy.ts';
export { sbfs, sbs, sffs, sfs } from './sequential/strategy.ts';
