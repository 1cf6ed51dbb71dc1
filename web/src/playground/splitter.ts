import { byId } from "../dom";

const [LEAST, MOST, STEP] = [20, 70, 2];

/** Lets the pointer and the arrow keys share the page's width between the editor and the views. */
export function enableSplitter(onMoved: () => void): void {
  const splitter = byId("splitter", HTMLElement);
  const moveTo = (percent: number): void => {
    splitter.ariaValueNow = String(Math.round(Math.min(Math.max(percent, LEAST), MOST)));
    document.body.style.setProperty("--split", `${splitter.ariaValueNow}%`);
  };
  splitter.onpointerdown = (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  };
  splitter.onpointermove = (event) => {
    if (splitter.hasPointerCapture(event.pointerId)) moveTo((100 * event.clientX) / innerWidth);
  };
  splitter.onpointerup = onMoved;
  splitter.onkeydown = ({ key }) => {
    const step = { ArrowLeft: -STEP, ArrowRight: STEP }[key];
    if (step === undefined) return;
    moveTo(Number(splitter.ariaValueNow) + step);
    onMoved();
  };
}
