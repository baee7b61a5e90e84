// saxen has no type declarations. These cover the part of its API that workbook-xml.ts uses.
declare module 'saxen' {
  type DecodeEntities = (text: string) => string;

  export class Parser {
    on(
      event: 'openTag',
      listener: (
        name: string,
        getAttributes: () => Partial<Record<string, string>>,
        decodeEntities: DecodeEntities,
        isSelfClosing: boolean,
      ) => void,
    ): this;
    on(event: 'closeTag' | 'text', listener: (nameOrText: string) => void): this;
    /** Throws on malformed XML. */
    parse(xml: string): void;
  }
}
