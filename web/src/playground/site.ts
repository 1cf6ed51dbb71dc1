import { byId } from "../dom";

/** What the build puts in the page. It comes from web/internal/site/playground.go. */
interface Site {
  examples: { title: string; view: string; program: string }[];
  words: { keywords: string[]; contextual: string[]; types: string[]; builtins: string[] };
}

export const site: Site = JSON.parse(byId("site", HTMLScriptElement).text);
