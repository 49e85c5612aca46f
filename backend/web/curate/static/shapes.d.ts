// What the server sends and takes. Offsets are code points, end exclusive, as everywhere in Curaloop.

interface Place {
  start: number;
  end: number;
}

interface Concept {
  id: string;
  name: string;
}

/** What each control says, by its name. */
type Answers = Record<string, string[]>;

interface Mention extends Place {
  id: string;
  label: string;
  concepts: Concept[];
  /** The curator's verdict that no concept fits. */
  none: boolean;
  /** The entity that it stands for while it has no id. Its repeats and its abbreviation share it. */
  term: string;
  answers: Answers;
  /** The model's confidence, until the curator has touched it. */
  score: number | null;
  /** Why the suggestion deserves a look, if it does. It decides the row's place, so it is never taken away. */
  doubt: string;
  /** The guideline that it breaks as it is now, if any. */
  guideline?: string;
  /** The model's next best concept, which is offered until the curator has touched it. */
  runner_up?: Concept | null;
  touched: boolean;
}

/** A typed pair of entities. An entity is a concept's id, or the term of a mention that has none. */
interface Pair {
  type: string;
  first: string;
  second: string;
}

interface RankedPair extends Pair {
  score: number;
  /** The plausible types, the likeliest first. */
  types: string[];
  suggested: boolean;
}

interface ListedPair extends Pair {
  key: string;
  ticked: boolean;
  decided: boolean;
  score: number | null;
  types: string[];
  /** It came into the list after the curator had begun on it. */
  late: boolean;
}

/** All the work on one task. It is never changed in place, so undoing is going back to an earlier one. */
interface Sheet {
  mentions: Mention[];
  pairs: ListedPair[];
  answers: Answers;
  /** Mentions that the curator removed, which do not come back as repeats. */
  removed: Mention[];
}

interface Task {
  id: number;
  name: string;
  text: string;
  /** A digest of the text, by which the server notices that it was edited meanwhile. */
  digest: string;
  passages: (Place & { type: string })[];
  sentences: number[];
  blind: boolean;
  state: "new" | "draft" | "skipped" | "submitted";
  notice: string;
  /** What the work started from, which goes back to the server with it. */
  basis: { seen: unknown };
  mentions: Mention[];
  relations: Pair[];
  ranking: RankedPair[];
  answers: Answers;
}

interface Label {
  name: string;
  colour: string;
  /** Whether its mentions can have ids. */
  linked: boolean;
}

interface RelationType {
  name: string;
  verb: string;
  directed: boolean;
  /** The pairs of labels that it joins, in order. With none, it joins any. */
  joins: [string, string][];
}

interface Control {
  name: string;
  /** Each choice as it is stored and as it is shown. A comment has none. */
  options: [string, string][];
  multiple: boolean;
  required: boolean;
  per_mention: boolean;
  labels: string[];
  when: { control: string; values: string[]; chosen: boolean } | null;
}

interface Project {
  key: string;
  title: string;
  curator: { id: string; name: string };
  instructions: string;
  labels: Label[];
  types: RelationType[];
  controls: Control[];
  can_skip: boolean;
  problem: string;
}

/** A line of the picker. With no concepts it is the verdict that none fits. */
interface Offer {
  concepts: Concept[];
  detail: string;
  /** The guideline that the mention would break with these concepts. */
  guideline?: string;
}

interface RecentTask {
  id: number;
  name: string;
  words: string;
  done: boolean;
}
