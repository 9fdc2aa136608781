import type { AudioListener, Camera, Object3D } from "three";
import type { Actor, ActorOptions, ConnectOptions, Point, Scene, Use } from "./index.js";

export * from "./index.js";

export interface StageOptions extends ConnectOptions {
  /** The object whose own space is the scene's: metres, Y up, with the floor at 0. By default, the world. */
  space?: Object3D;
  /** With one, each voice comes from its actor's head. */
  listener?: AudioListener;
  /** With one, each model that was added with no `detail` gets the one that its distance and the view call for. */
  camera?: Camera;
}

/** Return a scene that plays on three.js's objects. */
export function connect(url: string | URL, options?: StageOptions): Promise<Stage>;

export interface ModelOptions extends ActorOptions {
  /** What GLTFLoader gives, a VRM, or an Object3D such as a clone. */
  model: Object3D | { scene: Object3D };
  /** Send the model's file for the server to solve on: `true` for the one that GLTFLoader read, or its bytes. */
  upload?: boolean | Blob | BufferSource;
}

export interface Body {
  readonly root: Object3D;
  /** Where the legs are the game's, how much of the upper body is the actor's: from 0 to 1. */
  weight: number;
  /** The node of one of the scene's bones, such as "head". */
  bone(name: string): Object3D | undefined;
}

export interface ThingOptions {
  use?: Use;
  /** By default, that of its meshes. */
  size?: Point;
  /** In its own space. By default, the middle of its meshes, or for a seat of their top. */
  middle?: Point;
}

export interface Stage extends Scene {
  /** It begins where its model stands, unless `place` or `facing` is given. */
  add(name: string, options: ModelOptions): Promise<Actor & { readonly body: Body }>;
  add(name: string, options?: ActorOptions): Promise<Actor>;
  /** Have an object be a thing, or the "player"'s eyes, wherever the game moves it. */
  follow(name: string, object: Object3D, options?: ThingOptions): Promise<void>;
}
