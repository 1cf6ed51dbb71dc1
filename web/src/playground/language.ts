// Colour and indentation, which have to work before the evaluator has loaded and while it is busy.

import { HighlightStyle, indentUnit, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";
import { site } from "./site";

interface State {
  /** For each open bracket, the indentation of the line that opened it. */
  open: number[];
  commentDepth: number;
}

const INDENT = 4;
const NAME = /^[\p{L}_∂∇][\p{L}\p{N}\p{M}_′]*/u;

const classes = new Map<string, string>([
  ...site.words.builtins.map((word): [string, string] => [word, "variableName.standard"]),
  ...site.words.types.map((word): [string, string] => [word, "typeName"]),
  ...site.words.keywords.map((word): [string, string] => [word, "keyword"]),
]);

function blockComment(stream: StringStream, state: State): string {
  do {
    if (stream.match("/*")) state.commentDepth++;
    else if (stream.match("*/")) state.commentDepth--;
    else stream.next();
  } while (state.commentDepth > 0 && !stream.eol());
  return "comment";
}

function token(stream: StringStream, state: State): string | null {
  if (state.commentDepth > 0 || stream.match("/*", false)) return blockComment(stream, state);
  if (stream.sol() && state.open.length === 0 && stream.match(/^\s*[:%]\w+!?/)) return "heading";
  if (stream.eatSpace()) return null;
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match(/^"(\\.|[^"\\])*"?/)) return "string";
  if (stream.match(/^#\[[^\]]*\]?/)) return "meta";
  if (stream.match(/^\d[\d_]*(\.(?![.\p{L}])[\d_]*)?([eE][-+]?\d+)?\w*/u)) return "number";
  if (stream.match(NAME)) {
    const isKeyword = site.words.contextual.includes(stream.current()) && stream.match(/^(\s+[\p{L}_(]|<\p{Lu})/u, false);
    return isKeyword ? "keyword" : (classes.get(stream.current()) ?? null);
  }
  if (stream.match(/^[([{]/)) state.open.push(stream.indentation());
  else if (stream.match(/^[)\]}]/)) state.open.pop();
  else stream.next();
  return null;
}

const adrepl = StreamLanguage.define<State>({
  name: "adrepl",
  startState: () => ({ open: [], commentDepth: 0 }),
  token,
  indent({ open }, textAfter) {
    const outer = open.at(-1);
    return outer === undefined ? 0 : outer + (/^\s*[)\]}]/.test(textAfter) ? 0 : INDENT);
  },
  languageData: {
    commentTokens: { line: "//" },
    indentOnInput: /^\s*[)\]}]$/,
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
  },
});

/** The manual's code has the same classes. */
const colours = HighlightStyle.define([
  { tag: tags.keyword, class: "code-keyword" },
  { tag: tags.typeName, class: "code-type" },
  { tag: tags.number, class: "code-number" },
  { tag: tags.string, class: "code-string" },
  { tag: tags.comment, class: "code-comment" },
  { tag: tags.meta, class: "code-attribute" },
  { tag: tags.heading, class: "code-command" },
  { tag: tags.standard(tags.variableName), class: "code-builtin" },
]);

export const language: Extension = [adrepl, syntaxHighlighting(colours), indentUnit.of(" ".repeat(INDENT))];
