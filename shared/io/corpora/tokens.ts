import type { SymbolicColumn } from '../../data/dataset.ts';
import { checkLimit } from '../../limits.ts';
import { BLANK } from '../input/conll-lines.ts';
import { GrowableArray, SymbolicColumnBuilder } from '../input/growable-array.ts';

/** The columns of a corpus in any format, before roles are assigned. */
export interface Tokens {
  readonly rowCount: number;
  readonly columns: readonly SymbolicColumn[];
  /** The first row of each sentence, then `rowCount`. */
  readonly sentences: Uint32Array;
  /** Per row, its document, numbered from 0; absent if the file marks none. */
  readonly documents?: Uint32Array;
  /** The format's display name. */
  readonly dialect?: string;
  /** One per column, if the file or its format names them. One of them is `word`. */
  readonly names?: readonly string[];
  /** The first column holds token ids. */
  readonly isNumbered?: boolean;
  /** For each column that has an empty cell, the number of the first such line. Only a word may be empty. */
  readonly firstEmptyLines?: ReadonlyMap<SymbolicColumn, number>;
}

/** Collects tokens of `columnCount` cells, in order. Sentences and documents without tokens are skipped. */
export class TokenCollector {
  private readonly columns: SymbolicColumnBuilder[];
  private readonly sentences = new GrowableArray<Uint32Array>(Uint32Array);
  private readonly documents = new GrowableArray<Uint32Array>(Uint32Array);
  private readonly firstEmptyLineByColumn: number[] = [];
  private documentIndex = -1;
  private hasDocumentMarkers = false;
  private startsDocument = true;
  private startsSentence = true;
  private readonly sourceName: string;

  constructor(sourceName: string, columnCount: number) {
    this.sourceName = sourceName;
    checkLimit('columns', columnCount, sourceName);
    this.columns = Array.from({ length: columnCount }, () => new SymbolicColumnBuilder(''));
  }

  get rowCount(): number {
    return this.documents.length;
  }

  startSentence(): void {
    this.startsSentence = true;
  }

  startDocument(): void {
    this.hasDocumentMarkers = this.startsDocument = this.startsSentence = true;
  }

  /** `lineNumber` is the token's line in its file, for error messages. */
  add(cells: readonly string[], lineNumber = 0): void {
    if (this.startsSentence) this.sentences.push(this.rowCount);
    if (this.startsDocument) this.documentIndex++;
    this.startsSentence = this.startsDocument = false;
    this.documents.push(this.documentIndex);
    for (let columnIndex = 0; columnIndex < this.columns.length; columnIndex++) {
      this.columns[columnIndex].push(cells[columnIndex]);
      if (cells[columnIndex] === BLANK) this.firstEmptyLineByColumn[columnIndex] ??= lineNumber;
    }
  }

  /** Call periodically, to reject an oversized dictionary before it exhausts memory. */
  checkDictionarySizes(): void {
    for (const { dictionary } of this.columns)
      checkLimit('different values in a column', dictionary.values.length, this.sourceName);
  }

  finish(): Tokens {
    this.sentences.push(this.rowCount);
    const columns = this.columns.map((column) => column.finish());
    return {
      rowCount: this.rowCount,
      columns,
      firstEmptyLines: new Map(
        this.firstEmptyLineByColumn.flatMap((lineNumber, columnIndex) => [
          [columns[columnIndex], lineNumber] as const,
        ]),
      ),
      sentences: this.sentences.finish(),
      documents: this.hasDocumentMarkers ? this.documents.finish() : undefined,
    };
  }
}
