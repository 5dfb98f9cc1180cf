// Dragging and pinching, for either view.

const DRAG_THRESHOLD = 4;

/** `viewport` has panBy(x, y) and zoomBy(factor, [x, y]). One finger scrolls by itself. */
export function followGestures(frame, viewport) {
  frame.addEventListener("pointerdown", (event) => drag(frame, viewport, event));
  // A trackpad's pinch arrives as the wheel with Ctrl held.
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    viewport.zoomBy(Math.exp(-Math.max(-20, Math.min(20, event.deltaY)) / 120), [event.clientX, event.clientY]);
  }, { passive: false });
  let apart = 0;
  const pinch = ({ type, touches: [one, other] }) => {
    const now = other ? Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) : 0;
    if (type === "touchmove" && now && apart) {
      viewport.zoomBy(now / apart, [(one.clientX + other.clientX) / 2, (one.clientY + other.clientY) / 2]);
    }
    apart = now;
  };
  // A touch keeps reporting to the element it began on, even once zooming has drawn another in its place.
  frame.addEventListener("touchstart", (event) => {
    pinch(event);
    event.target.addEventListener("touchmove", pinch, { passive: true });
  }, { passive: true });
}

function drag(frame, viewport, start) {
  if (start.pointerType !== "mouse" || start.button !== 0) return;
  const isOnScrollBar = start.target === frame && (start.offsetY >= frame.clientHeight || start.offsetX >= frame.clientWidth);
  if (isOnScrollBar) return;
  const released = new AbortController();
  const options = { signal: released.signal };
  let last = start;
  window.addEventListener("pointermove", (move) => {
    const [x, y] = [last.clientX - move.clientX, last.clientY - move.clientY];
    if (last === start && Math.hypot(x, y) < DRAG_THRESHOLD) return;
    // With the pointer captured, the click that ends a drag reaches no node.
    frame.setPointerCapture(move.pointerId);
    frame.classList.add("dragging");
    viewport.panBy(x, y);
    last = move;
  }, options);
  for (const type of ["pointerup", "pointercancel"]) {
    window.addEventListener(type, () => {
      released.abort();
      frame.classList.remove("dragging");
    }, options);
  }
}
