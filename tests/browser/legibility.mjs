// Measures the stage's text as it is drawn. It runs in the page, so that Firefox can use it too.

export const SIZES = {
  phone: { width: 390, height: 844 },
  projector: { width: 1280, height: 720 },
  laptop: { width: 1366, height: 768 },
};

/** One line for each text that is too small, lies on another, or sticks out of its box, and for each two cards that meet. */
export function illegible(least) {
  const faults = [];
  const meet = (a, b, slack) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack;
  const pairs = (all, slack, name) => all.forEach((one, index) => {
    for (const other of all.slice(0, index)) if (meet(one.box, other.box, slack(one))) faults.push(`${name(one)} lies on ${name(other)}`);
  });
  const stages = [...document.querySelectorAll('dialog .stage')];
  for (const stage of stages.length ? stages : document.querySelectorAll('.stage')) {
    const texts = [...stage.querySelectorAll('.world text')].filter((text) => text.textContent && !text.closest('.stage-button')).map((text) => (
      { text, box: text.getBoundingClientRect(), size: parseFloat(getComputedStyle(text).fontSize) * text.getBoundingClientRect().width / text.getBBox().width }));
    for (const { text, box, size } of texts) {
      if (size < least - 0.05) faults.push(`${text.textContent} is ${size.toFixed(1)} px`);
      const card = text.closest('.node')?.querySelector(':scope > .box')?.getBoundingClientRect();
      if (card && (box.left < card.left - 1 || box.right > card.right + 1)) faults.push(`${text.textContent} sticks out`);
    }
    // A line's box is higher than its letters.
    pairs(texts, ({ size }) => size * 0.4, ({ text }) => text.textContent);
    const cards = [...stage.querySelectorAll('.world :is(.member, .fold, .client, .stray, .saf-link) > .box')];
    pairs(cards.map((card) => ({ card, box: card.getBoundingClientRect() })), () => 1, ({ card }) => card.nextElementSibling.ariaLabel);
    if (!texts.length && !document.querySelector('.invitation')) faults.push('the stage is empty');
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push('the page is wider than the window');
  return faults;
}
