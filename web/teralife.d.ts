/** The first world and view. These are the parameters of a link, too. */
export interface Options {
  /** What the cells live on; a name, or Golly's spelling, such as `"K100*,80"`. By default a pattern is on its own or on the plane, and anything else on a torus. */
  surface?: "torus" | "plane" | "bounded" | "klein" | "cross" | "sphere" | (string & {});
  /** Such as `"640x480"`, or `512` for a square. On the plane, that of a soup's patch. */
  size?: string | number;
  /** Such as `"B3/S23"`, `"345/2/4"` or `"QuadLife"`, or the text of a rule file. */
  rule?: string;
  /** Random cells, with this share alive: 0 to 1. */
  soup?: number;
  /** Only with `soup`. From 2^53 up, it must be a string or a bigint. */
  seed?: string | number | bigint;
  /** In each generation, a cell takes its next state only with this probability. */
  update_probability?: number;
  /** A cell is then flipped with this probability. */
  noise?: number;
  /** The seed of those two. It is otherwise `seed`, or a new one. */
  chance_seed?: string | number | bigint;
  /** The name of a built-in pattern, or an apgcode. Give at most one of `pattern`, `rle` and `soup`. */
  pattern?: string;
  /** A pattern in RLE, or in any other text format that teralife reads. */
  rle?: string;
  /** Runs to this generation first. */
  generation?: string | number | bigint;
  /** The middle of the view, in Golly's coordinates. */
  x?: number;
  y?: number;
  /** CSS pixels along a cell; above 0. */
  zoom?: number;
  /** In place of `zoom`, the cells to fit across and down the view, such as `"120x80"`. It needs `x` and `y`. */
  view?: string;
  autoplay?: boolean;
  /** What computes the generations. `"auto"` is WebGPU if there is any, and otherwise Web Workers. */
  engine?: "auto" | "gpu" | "cpu" | "hashlife";
}

/** The keys of `teralife run --json`. */
export interface Stats {
  /** Of the torus, or of the rectangle around the plane's cells. */
  width: number;
  height: number;
  /** `"plane"`, `"bounded"` or Golly's spelling. A torus has none. */
  surface?: string;
  /** On the plane or a tube, these two are the rectangle's top-left cell. */
  x?: number;
  y?: number;
  rule: string;
  /** Exact up to 2^53, as JavaScript's numbers are. */
  generation: number;
  /** Like any number here, it is rounded above 2^53. */
  population: number;
  /** Cells in each state from 0 up, for rules with more than two. */
  states?: number[];
  /** A huge pattern on HashLife has none. */
  checksum: string | null;
  seed: string | null;
  /** These three are there only under chance. */
  update_probability?: number;
  noise?: number;
  chance_seed?: string;
  /** `"gpu"`, or `"cpu"`. */
  engine: string;
  adapter: string | null;
  /** Over all the generations since the world was made. */
  step_seconds: number;
  /** Null on the plane. */
  cell_updates_per_second: number | null;
}

/** A mounted app. Calls run one at a time, in the order that they were made. */
export interface Teralife {
  /** Replaces the world with a pattern's, or rejects and keeps the board. It is on the plane, unless it names another surface. */
  load(text: string): Promise<Stats>;
  /** Pauses, and advances by exactly `generations`. */
  step(generations: number): Promise<Stats>;
  stats(): Promise<Stats>;
  /** All the cells, with their torus, rule, position and generation. */
  rle(): Promise<string>;
  /** Stops the app, blanks the canvas, and frees the memory and workers. Later calls reject. The canvas may be mounted again. */
  destroy(): void;
}

/**
 * Runs the app on a canvas, at the size that CSS gives it. It takes the keys, the wheel and fingers
 * only while it has the focus. If it cannot start, or an option is wrong, it says why in the canvas's
 * place and rejects. On a canvas that is already mounted, it only rejects.
 */
export function mount(canvas: HTMLCanvasElement, options?: Options): Promise<Teralife>;
