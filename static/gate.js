// Keeps a visitor's input from the page while the code that would handle it is still on its way. See parts.js.

/** The last of these is done when the gate opens. */
const REPLAYED = ['click', 'input', 'change'];
/** These ask for something, so the visitor is told why nothing happens. */
const ANSWERED = [...REPLAYED, 'pointerdown', 'keydown', 'wheel', 'drop'];
/** Without the page's own handler, the browser would tick the box, leave the page or open the dropped file. */
const PREVENTED = ['click', 'submit', 'dragover', 'drop'];
const OTHERS = `pointermove pointerup pointercancel pointerover pointerout pointerenter pointerleave mousedown mousemove mouseup
  mouseover mouseout mouseenter mouseleave dblclick contextmenu keyup focus blur focusin focusout scroll toggle paste dragenter dragleave`;

/** Closes the gate. */
export function holdInput() {
  const listeners = new AbortController();
  const notice = Object.assign(document.createElement('p'), { className: 'notice gate', role: 'status', hidden: true });
  /** @type {[EventTarget | null, Event] | undefined} */
  let held;
  for (const type of new Set([...ANSWERED, ...PREVENTED, ...OTHERS.split(/\s+/)])) {
    addEventListener(type, (event) => {
      event.stopImmediatePropagation();
      if (PREVENTED.includes(type)) event.preventDefault();
      if (ANSWERED.includes(type)) notice.hidden = false;
      if (REPLAYED.includes(type)) held = [event.target, event];
    }, { capture: true, signal: listeners.signal });
  }
  // Outside the body, which Yew empties.
  document.documentElement.append(notice);
  return {
    /** @type {(text: string) => void} */
    explain(text) {
      notice.textContent = text;
    },
    open() {
      listeners.abort();
      notice.remove();
      if (!held) return;
      const [target, event] = held;
      // A text field's change follows its input, which is what the page listens to.
      if (event.type === 'change') target?.dispatchEvent(new Event('input', event));
      target?.dispatchEvent(event instanceof MouseEvent ? new MouseEvent(event.type, event) : new Event(event.type, event));
    },
  };
}
