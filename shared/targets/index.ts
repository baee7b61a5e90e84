import type { Dataset } from '../data/dataset.ts';
import { CLASS_TARGET, TAG_TARGET } from './classes.ts';
import { NUMERIC_TARGET } from './numbers.ts';
import type { TargetType } from './target-type.ts';

export function getTargetType({ target, sentences }: Pick<Dataset, 'target' | 'sentences'>): TargetType {
  return target.kind === 'numeric' ? NUMERIC_TARGET : sentences ? TAG_TARGET : CLASS_TARGET;
}
