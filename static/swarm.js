// A worker that paints the plain dots of a crowded stage. src/web/stage/motion/swarm.rs says where they are.

/** @typedef {[colour: string, radius: number, isRound: boolean, centres: Float32Array]} Group in the canvas's pixels */
/** @typedef {[width: number, height: number, groups: Group[]]} Frame */

/** @type {OffscreenCanvasRenderingContext2D | null} */
let pen = null;
/** @type {Frame | null} The newest, so that a slow worker skips frames rather than falls behind. */
let due = null;

function paint() {
  if (!pen || !due) return;
  const [width, height, groups] = due;
  due = null;
  if (pen.canvas.width !== width || pen.canvas.height !== height) Object.assign(pen.canvas, { width, height });
  pen.clearRect(0, 0, width, height);
  for (const [colour, radius, isRound, centres] of groups) {
    pen.fillStyle = colour;
    for (let at = 0; at < centres.length; at += 2) {
      if (isRound) {
        pen.beginPath();
        pen.arc(centres[at], centres[at + 1], radius, 0, 2 * Math.PI);
        pen.fill();
      } else {
        pen.fillRect(centres[at] - radius, centres[at + 1] - radius, 2 * radius, 2 * radius);
      }
    }
  }
}

addEventListener('message', (/** @type {MessageEvent<OffscreenCanvas | Frame>} */ { data }) => {
  if (data instanceof OffscreenCanvas) {
    pen = data.getContext('2d');
    return postMessage('ready');
  }
  if (!due) requestAnimationFrame(paint);
  due = data;
});
