// The attachment contract on any storage. Its rules are Rust's, and the same as the server's.
import type { StoredAttachment, UnavailableAttachment } from '../src/wire.js';
import { checked, headless } from './headless.js';

/** Where files are kept. Paths are relative to its root, have `/` between folders, and never hold `..`. */
export interface AttachmentStorage {
  /** Stores the whole file or, on a failure, none of it. */
  write(path: string, bytes: Uint8Array): Promise<void>;
  /** Gives nothing if there is no such file. */
  read(path: string): Promise<Uint8Array | null | undefined>;
  absolutePath(path: string): string | Promise<string>;
}

/** A file, or a pasted picture with its name. */
export type DraftAttachment = Blob | { file: Blob; alt?: string } | { bytes: Uint8Array; mime?: string; alt?: string };
/** An entry from before the contract. */
export type LegacyAttachment = string | { url: string; alt?: string; mime?: string };
export type Attachment = StoredAttachment | UnavailableAttachment;

export type Resolution =
  | { status: 'available'; reference: StoredAttachment; absolutePath: string; bytes: Uint8Array }
  | { status: 'unavailable'; reason: string; reference: UnavailableAttachment };

export interface AttachmentEvent {
  event: 'attachment_persisted' | 'attachment_resolved' | 'attachment_migrated' | 'attachment_unavailable';
  conversationId?: string;
  relativePath?: string;
  sizeBytes?: number;
  reason?: string;
}

export interface AttachmentOptions {
  /** The folder under the root. It is `.loquat` by default. */
  folder?: string;
  /** Whether a file is checked against its hash when it is read. It is by default. */
  verify?: boolean;
  /** Hears of each operation, but never of content. An exception in it fails none. */
  log?(event: AttachmentEvent): void;
}

interface Found {
  stored?: StoredAttachment;
  mime: string;
  bytes?: Uint8Array;
  lost: UnavailableAttachment;
}

/** Stores files by their content, and finds them again by the references that messages keep. */
export class AttachmentContract {
  readonly #storage: AttachmentStorage;
  readonly #options: AttachmentOptions;

  constructor(storage: AttachmentStorage, options: AttachmentOptions = {}) {
    this.#storage = storage;
    this.#options = options;
  }

  /** Stores a file, and gives its reference. The same bytes in the same conversation get the same path. */
  async persistDraft(conversationId: string, draft: DraftAttachment): Promise<StoredAttachment> {
    const { file, bytes, mime, alt } = ('arrayBuffer' in draft ? { file: draft } : draft) as { file?: File; bytes?: Uint8Array; mime?: string; alt?: string };
    const content = bytes ?? (file && new Uint8Array(await file.arrayBuffer()));
    if (!ArrayBuffer.isView(content)) throw new TypeError('A draft is a Blob, or has a `file` or `bytes`.');
    return this.#store('attachment_persisted', conversationId, content, mime ?? file?.type ?? '', alt ?? file?.name ?? '');
  }

  /** The bytes and the path of a stored file, or why there are none. */
  async resolve(reference: Attachment | LegacyAttachment | null | undefined): Promise<Resolution> {
    const { stored, bytes, lost } = await this.#find(reference, false);
    if (!stored || !bytes) return { status: 'unavailable', reason: lost.reason, reference: this.#lose(lost) };
    this.#log({ event: 'attachment_resolved', relativePath: stored.relativePath, sizeBytes: bytes.length });
    return { status: 'available', reference: stored, absolutePath: await this.#storage.absolutePath(stored.relativePath), bytes };
  }

  async absolutePath(reference: Attachment | null | undefined): Promise<string | null> {
    const found = await this.resolve(reference);
    return found.status === 'available' ? found.absolutePath : null;
  }

  async bytes(reference: Attachment | null | undefined): Promise<Uint8Array | null> {
    const found = await this.resolve(reference);
    return found.status === 'available' ? found.bytes : null;
  }

  /** Copies an archived file into the conversation. What cannot be had becomes a tombstone, and nothing is fetched. */
  async migrate(conversationId: string, entry: Attachment | LegacyAttachment): Promise<Attachment> {
    const { mime, bytes, lost } = await this.#find(entry, true);
    return bytes ? this.#store('attachment_migrated', conversationId, bytes, mime, lost.alt) : this.#lose(lost, conversationId);
  }

  /** The same for a list, with one file in memory at a time. */
  async migrateAll(conversationId: string, entries: Iterable<Attachment | LegacyAttachment>): Promise<Attachment[]> {
    const migrated = [];
    // oxlint-disable-next-line no-await-in-loop -- see above
    for (const entry of entries) migrated.push(await this.migrate(conversationId, entry));
    return migrated;
  }

  async #find(archived: unknown, takesLegacy: boolean): Promise<Found> {
    const { Entry } = await headless();
    const entry = checked(() => new Entry(this.#options.folder, JSON.stringify(archived) ?? 'null'));
    try {
      const { path, ...found } = JSON.parse(entry.describe());
      if (found.mime && !found.stored && !takesLegacy) return { ...found, lost: { ...found.lost, reason: 'invalid-reference' } };
      const bytes = path ? await this.#storage.read(path) : entry.inline();
      // Migration always verifies, or a damaged file would get a sound reference.
      const mismatch = bytes && (takesLegacy || this.#options.verify !== false) && entry.mismatch(bytes);
      return mismatch ? { ...found, lost: JSON.parse(mismatch) } : { ...found, bytes };
    } finally {
      entry.free();
    }
  }

  async #store(event: AttachmentEvent['event'], conversationId: string, bytes: Uint8Array, mime: string, name: string) {
    if (typeof conversationId !== 'string') throw new TypeError("A conversation's id is a string.");
    const { reference } = await headless();
    const stored: StoredAttachment = JSON.parse(checked(() => reference(this.#options.folder, conversationId, bytes, mime, name)));
    await this.#storage.write(stored.relativePath, bytes);
    this.#log({ event, conversationId, relativePath: stored.relativePath, sizeBytes: stored.sizeBytes });
    return stored;
  }

  #lose(lost: UnavailableAttachment, conversationId?: string) {
    this.#log({ event: 'attachment_unavailable', conversationId, reason: lost.reason });
    return lost;
  }

  #log(event: AttachmentEvent) {
    try {
      this.#options.log?.(event);
    } catch (error) {
      console.error(error);
    }
  }
}
