import { StringDecoder } from 'node:string_decoder';
import { InputError } from '@tidegate/base';

/** A JSON document is parsed whole, which takes several times its size, and is often one line. */
export const MOST_WHOLE_BYTES = 32 * 2 ** 20;
/** The start of a file tells its format and its columns. It ends at whichever of these comes first. */
const SAMPLE = { lines: 5000, characters: 4 * 2 ** 20 };

export interface TextFile {
  name: string;
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>;
}

/** Lines travel in batches, since a promise for each would cost more than reading it. */
export interface Batch {
  file: string;
  firstLine: number;
  texts: string[];
}

export interface Text {
  /** The first batches. They come again in `batches`. */
  sample: Batch[];
  batches: AsyncIterable<Batch>;
}

async function* batchesOf({ name, chunks }: TextFile): AsyncGenerator<Batch> {
  let decoder: StringDecoder | undefined;
  let firstLine = 1;
  let unfinished = '';
  let afterReturn = false;
  for await (const chunk of chunks) {
    decoder ??= new StringDecoder(chunk[0] === 0xff && chunk[1] === 0xfe ? 'utf16le' : 'utf8');
    const decoded = decoder.write(chunk);
    const text: string = afterReturn && decoded.startsWith('\n') ? decoded.slice(1) : decoded;
    afterReturn = text.endsWith('\r');
    const texts = text.split(text.includes('\r') ? /\r\n?|\n/ : '\n');
    texts[0] = unfinished + texts[0];
    unfinished = texts.pop() as string;
    if (unfinished.length > MOST_WHOLE_BYTES) {
      throw new InputError(`line ${firstLine + texts.length} is over 32 MB; for rates, ask for a longer step or a sum`);
    }
    if (texts.length > 0) yield { file: name, firstLine, texts };
    firstLine += texts.length;
  }
  if (unfinished) yield { file: name, firstLine, texts: [unfinished] };
}

/** The lines of these files, one file after another, in UTF-8 or in UTF-16 with a byte-order mark. */
export async function openText(files: readonly TextFile[]): Promise<Text> {
  const rest = (async function* () {
    for (const file of files) yield* batchesOf(file);
  })();
  const sample: Batch[] = [];
  for (let [lines, characters] = [0, 0]; lines < SAMPLE.lines && characters < SAMPLE.characters; ) {
    const { done, value } = await rest.next();
    if (done) break;
    sample.push(value);
    lines += value.texts.length;
    characters += value.texts.reduce((sum, { length }) => sum + length, 0);
  }
  async function* batches() {
    yield* sample;
    yield* rest;
  }
  return { sample, batches: batches() };
}

export const sampleLines = ({ sample }: Text): string[] => sample.flatMap(({ texts }) => texts);
