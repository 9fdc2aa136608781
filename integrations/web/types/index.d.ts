/** Metres: `[x, y, z]`, with y up and the floor at 0. */
export type Point = readonly [number, number, number];
/** `[x, y, z, w]` */
export type Rotation = readonly [number, number, number, number];
/** JSON to store as it is. */
export type Save = { readonly [field: string]: unknown };
export type Use = "hold" | "sit" | "avoid";
/** How much of an actor this client is sent: all, frames with no face, or no frames. */
export type Detail = "full" | "far" | "hidden";
export type State = "connecting" | "open" | "reconnecting" | "closed";

export class KinesicError extends Error {
  readonly code: "token" | "unreachable" | "gone" | "refused" | "model";
}

export interface ConnectOptions {
  /** The server's `KINESIC_TOKEN`. */
  token?: string;
  /** A scene to join. */
  id?: string;
  /** What to load if the server has no such scene. */
  save?: Save;
  /** Seconds between the saves that it goes on from after a restart. 0 keeps none. Default 2. */
  saveEvery?: number;
  /** Use the browser's voice for actors that have none. It may slow the clock, and send text to its maker. */
  browserVoice?: boolean;
  audio?: AudioContext;
}

/** Return a scene on a server such as `http://localhost:8766`. */
export function connect(url: string | URL, options?: ConnectOptions): Promise<Scene>;

export interface Tool {
  description: string;
  /** A JSON Schema of its arguments. */
  parameters?: object;
  /** What this returns or throws goes to the model. */
  run(args: any, actor: Actor): unknown;
}

export interface ActorOptions {
  persona?: string;
  /** A file in the server's folder, as `upload` names it. */
  character?: string;
  place?: Point;
  /** Degrees to the left of +Z. */
  facing?: number;
  mood?: string;
  /** A preset's name, or a style's fields. */
  style?: string | object;
  seed?: number;
  /** One of the scene's `voices`, or "" for none. */
  voice?: string;
  legs?: "own" | "game";
  detail?: Detail;
  tools?: Record<string, Tool>;
  /** An actor's save. */
  save?: Save;
}

export interface Pose {
  /** The hips' place. */
  readonly root: Point;
  /** For each of the scene's `bones`, its normalised rotation from its parent. */
  readonly rotations: readonly Rotation[];
  readonly curves: Readonly<Record<string, number>>;
}

export interface Gesture {
  readonly name: string;
  readonly cue: string;
  readonly source: "library" | "invented" | "remembered" | "fallback" | "automatic";
  readonly word: number;
  readonly start: number;
  readonly stroke: number;
  readonly end: number;
}

export interface Grab {
  readonly actor: Actor;
  readonly thing: string;
  readonly hand: "left" | "right";
  readonly time: number;
  readonly offset: Point;
  readonly rotation: Rotation;
}

export interface Thing {
  readonly name: string;
  readonly place: Point;
  readonly facing: number;
  readonly size: Point | null;
  readonly use: Use | null;
  /** There while it is in a hand. */
  readonly grab?: Grab;
}

/** One answer or line. */
export interface Turn {
  /** The words that have begun, as for a subtitle. */
  readonly text: string;
  /** All that have arrived, each with the space that follows it. */
  readonly words: readonly { readonly text: string; readonly time: number }[];
  readonly gestures: readonly Gesture[];
  readonly start?: number;
  /** Infinity until all of it has arrived. */
  readonly end: number;
  readonly interrupted: boolean;
  readonly over: boolean;
  readonly error?: KinesicError;
}

/** Each is raised when its moment is shown, on its actor and then on the scene. */
export interface ActorEvents {
  turn: { actor: Actor; turn: Turn };
  word: { actor: Actor; turn: Turn; text: string; index: number; time: number };
  gesture: { actor: Actor } & Gesture;
  grab: Grab;
  release: Pick<Grab, "actor" | "thing" | "hand" | "time"> & { place: Point; facing: number; to: string | null };
  call: { actor: Actor; name: string; arguments: Record<string, unknown>; time: number };
  interrupted: { actor: Actor; time: number; spoken: string };
  /** A turn is over, however it ended. */
  done: { actor: Actor; turn: Turn };
  note: { actor: Actor; message: string };
  error: { actor?: Actor; error: Error };
}

export interface SceneEvents extends ActorEvents {
  state: { state: State };
  save: { id: string; save: Save };
  added: { actor: Actor };
  removed: { name: string };
}

export interface Events<Kinds> {
  /** Return a function that stops listening. */
  on<Type extends keyof Kinds>(type: Type, listener: (event: Kinds[Type] & { type: Type }) => void): () => void;
}

export interface Actor extends Events<ActorEvents> {
  readonly name: string;
  readonly persona: string;
  readonly character: string | null;
  readonly mood: string;
  readonly style: string | object;
  readonly voice: string | null;
  readonly legs: "own" | "game";
  readonly detail: Detail;
  /** How its poses play on its character, as the wire has it. */
  readonly rig: { readonly offsets: readonly Point[]; readonly [field: string]: unknown };
  readonly curves: readonly string[];
  readonly pose: Pose;
  /** Its latest turn. */
  readonly turn?: Turn;
  readonly holding: Readonly<Record<string, Grab>>;
  /** Whether it is in a turn or a gesture. */
  readonly busy: boolean;
  /** What the server's voice is heard through. */
  readonly output?: GainNode;

  /** Say something to it. Resolves once its answer has been played, or cut short. */
  tell(text: string, options?: { mood?: string; from?: Actor | string }): Promise<Turn>;
  /** Have it perform a line, with any cues. Resolves as `tell` does. */
  say(line: string, options?: LineOptions): Promise<Turn>;
  /** Have it act a cue, such as "pick up mug", while it talks. Resolves once it has. */
  do(direction: string, options?: { route?: readonly Point[] }): Promise<void>;
  /** Have it stop talking, and listen. */
  interrupt(options?: { listen?: number }): Promise<void>;
  /** With no target, it looks at the player again. */
  look(target?: Actor | string | Point): Promise<void>;
  /** Have it let go of held poses and gaze. */
  release(): Promise<void>;
  set(changes: Pick<ActorOptions, "mood" | "style" | "persona">): Promise<void>;
  /** Its words, sound, errands and events are the same in any. While it is hidden, `pose` stands still. */
  setDetail(detail: Detail): Promise<void>;
  save(): Promise<Save>;
}

export interface LineOptions {
  mood?: string;
  to?: Actor | string;
  wordTimes?: readonly number[];
  letterTimes?: readonly number[];
  visemes?: readonly (readonly [number, string | number])[];
}

export interface Scene extends Events<SceneEvents> {
  readonly id: string;
  readonly state: State;
  /** Seconds, as of the last `update`. */
  readonly time: number;
  readonly speed: number;
  readonly model: string;
  readonly scripted: boolean;
  readonly voices: readonly string[];
  /** Each bone's name, and its parent's index or -1. */
  readonly bones: readonly (readonly [string, number])[];
  readonly actors: ReadonlyMap<string, Actor>;
  readonly things: ReadonlyMap<string, Thing>;
  muted: boolean;

  /** Bring the poses up to this instant, and raise the events that are due. Call it each frame. */
  update(): void;
  /** If the scene has an actor of that name, as it may from a save, that one is returned. */
  add(name: string, options?: ActorOptions): Promise<Actor>;
  remove(name: Actor | string): Promise<void>;
  /** Put or move the "player", a thing, or an actor whose legs are the game's. */
  place(name: Actor | string, place: Point, options?: { facing?: number; size?: Point; use?: Use }): Promise<void>;
  /** A `speed` of 0 pauses. */
  setClock(clock: { time?: number; speed?: number }): Promise<void>;
  /** Pause some seconds further on, and show that moment once its frames are here. */
  step(seconds: number): Promise<void>;
  save(): Promise<Save>;
  /** Put a GLB or a VRM on the server, and return the name to give as `character`. */
  upload(file: Blob | BufferSource): Promise<string>;
  /** Call one of the server's HTTP routes, with its token. */
  fetch(path: string, options?: Omit<RequestInit, "headers">): Promise<Response>;
  /** Leave. The server keeps the scene for a minute, unless `end` is set. */
  close(options?: { end?: boolean }): Promise<void>;
}
