// A task's text by code points, with its words and sentences.

const WORD = /[\p{L}\p{N}\p{M}]/u;
const SPACE = /[\s\u200b]/u;

export class TaskText {
  /** @param {string} text @param {number[]} sentences Where each sentence starts. */
  constructor(text, sentences) {
    this.characters = Array.from(text);
    this.sentences = sentences;
    /** @type {Place[]} A run of letters and digits, or any other single mark. */
    this.words = [];
    this.characters.forEach((character, at) => {
      const last = this.words.at(-1);
      if (last?.end === at && this.isWord(at) && this.isWord(at - 1)) last.end += 1;
      else if (!SPACE.test(character)) this.words.push({ start: at, end: at + 1 });
    });
  }

  /** @param {Place} place */
  slice({ start, end }) {
    return this.characters.slice(start, end).join("");
  }

  /** @param {number} at */
  isWord(at) {
    return WORD.test(this.characters[at] ?? "");
  }

  /**
   * What a curator means by dragging over this place: whole words, unless they ask for the exact letters.
   * @param {Place} place @param {boolean} exact @returns {Place | null}
   */
  meant(place, exact) {
    const touched = this.words.filter((word) => overlaps(word, place));
    const [first, last] = [touched[0], touched.at(-1)];
    if (!first || !last) return null;
    if (!exact) return { start: first.start, end: last.end };
    return { start: Math.max(first.start, place.start), end: Math.min(last.end, place.end) };
  }

  /** @param {Place} place @param {number} step @returns {Place | undefined} */
  wordBeside(place, step) {
    return step > 0
      ? this.words.find((word) => word.start >= place.end)
      : this.words.findLast((word) => word.end <= place.start);
  }

  /**
   * The place with one of its ends moved by a word, unless nothing would be left.
   * @param {Place} place @param {"start" | "end"} side @param {number} step @returns {Place}
   */
  resized({ start, end }, side, step) {
    const now = { start, end }[side];
    const word =
      step > 0 ? this.words.find((each) => each[side] > now) : this.words.findLast((each) => each[side] < now);
    const moved = { start, end, [side]: word?.[side] ?? now };
    return moved.start < moved.end ? moved : { start, end };
  }

  /** The next occurrence of some words in any letter case, going round. @param {string} words @param {number} from */
  find(words, from) {
    const wanted = Array.from(words.trim(), (character) => character.toLowerCase());
    const total = this.characters.length;
    for (let passed = 0; passed < total && wanted.length; passed += 1) {
      const start = (from + passed) % total;
      if (wanted.every((character, n) => this.characters[start + n]?.toLowerCase() === character)) {
        return { start, end: start + wanted.length };
      }
    }
    return null;
  }

  /** @param {number} at */
  sentenceNumber(at) {
    return Math.max(
      0,
      this.sentences.findLastIndex((start) => start <= at),
    );
  }

  /** @param {number} at @returns {Place} */
  sentence(at) {
    const number = this.sentenceNumber(at);
    return { start: this.sentences[number] ?? 0, end: this.sentences[number + 1] ?? this.characters.length };
  }
}

/** @param {Place} one @param {Place} other */
export function overlaps(one, other) {
  return one.start < other.end && other.start < one.end;
}

/** @param {Place} one @param {Place} other */
export function isSamePlace(one, other) {
  return one.start === other.start && one.end === other.end;
}

/**
 * Cut a stretch wherever one of the places starts or ends, and give each piece those that cover it, the shortest first.
 * @template {Place} T @param {Place} whole @param {T[]} places @returns {(Place & {covering: T[]})[]}
 */
export function pieces(whole, places) {
  const inside = places.filter((place) => overlaps(place, whole));
  inside.sort((one, other) => one.end - one.start - (other.end - other.start));
  const cuts = inside.flatMap(({ start, end }) => [start, end]).filter((at) => at > whole.start && at < whole.end);
  const starts = [...new Set([whole.start, ...cuts])].sort((one, other) => one - other);
  return starts.map((start, n) => {
    const end = starts[n + 1] ?? whole.end;
    return { start, end, covering: inside.filter((place) => place.start <= start && end <= place.end) };
  });
}
