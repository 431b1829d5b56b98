// Any change of state asks for the whole page again. Requests made together are served together.

let draw = (): void => undefined;
let asked = false;

export function drawWith(drawPage: () => void): void {
  draw = drawPage;
  redraw();
}

export function redraw(): void {
  if (asked) return;
  asked = true;
  queueMicrotask(() => {
    asked = false;
    draw();
  });
}
