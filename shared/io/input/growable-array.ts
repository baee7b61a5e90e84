import { Dictionary, createSymbolicColumn, type SymbolicColumn } from '../../data/dataset.ts';

/**
 * The first `length` items. For a large array this is a view: the unused pages were never touched, so they use no
 * memory. A view would move a tiny array off the V8 heap, which costs more than a copy.
 */
export function truncateArray<Items extends Uint32Array | Float64Array>(items: Items, length: number): Items {
  if (length >= items.length) return items;
  return (items.length > 8 ? items.subarray(0, length) : items.slice(0, length)) as Items;
}

/** A typed array whose length is not known in advance. */
export class GrowableArray<Items extends Uint32Array | Float64Array> {
  length = 0;
  private items: Items;
  private readonly ArrayType: new (length: number) => Items;

  constructor(ArrayType: new (length: number) => Items) {
    this.ArrayType = ArrayType;
    this.items = new ArrayType(8);
  }

  push(item: number): void {
    if (this.length === this.items.length) {
      const resized = new this.ArrayType(2 * this.length);
      resized.set(this.items);
      this.items = resized;
    }
    this.items[this.length++] = item;
  }

  finish(): Items {
    return truncateArray(this.items, this.length);
  }
}

/** A symbolic column that is filled row by row. */
export class SymbolicColumnBuilder {
  readonly dictionary = new Dictionary();
  private readonly codes = new GrowableArray<Uint32Array>(Uint32Array);
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }

  push(value: string): void {
    // `value` is a sliced string that would keep a large text block alive, so the dictionary stores a copy.
    this.codes.push(this.dictionary.find(value) ?? this.dictionary.add(` ${value}`.slice(1)));
  }

  finish(): SymbolicColumn {
    return createSymbolicColumn(this.name, this.codes.finish(), this.dictionary.values);
  }
}

/** A target column for unlabelled rows: every label is `?`. */
export function createUnknownLabels(name: string, rowCount: number): SymbolicColumn {
  return createSymbolicColumn(name, new Uint8Array(rowCount), ['?']);
}
