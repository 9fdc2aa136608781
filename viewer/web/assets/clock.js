// The time that a player's clips share.

const REST = 0.5; // Seconds on the last pose before the clips start again.

export class Clock {
  speed = 1;
  playing = true;
  #elapsed = 0;

  /** `duration` is in seconds. */
  constructor(duration) {
    this.duration = duration;
  }

  get time() {
    return Math.min(this.#elapsed, this.duration);
  }

  set time(seconds) {
    this.#elapsed = Math.min(Math.max(seconds, 0), this.duration);
  }

  advance(seconds) {
    if (this.playing) this.#elapsed = (this.#elapsed + seconds * this.speed) % (this.duration + REST);
  }
}
