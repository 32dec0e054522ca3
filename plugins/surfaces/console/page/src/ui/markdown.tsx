// Markdown from agents and tickets. Its HTML is shown as text, and it loads nothing.
import MarkdownIt from "markdown-it";
import { useMemo } from "preact/hooks";

const markdown = new MarkdownIt({ html: false }).disable("image");
markdown.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);

markdown.core.ruler.push("fit", ({ tokens }) => {
  for (const [at, token] of tokens.entries()) {
    // The page has its own first two levels, and its policy forbids style attributes.
    if (token.type.startsWith("heading_")) {
      token.attrs = token.nesting > 0 ? [["class", token.tag]] : null;
      token.tag = token.tag <= "h2" ? "h2" : "h3";
    } else if (token.type === "th_open" || token.type === "td_open") {
      token.attrs = [["class", String(token.attrGet("style") ?? "").replace("text-align:", "to-")]];
    }
    const first = token.children?.[0];
    const item = tokens[at - 2];
    if (first && item?.type === "list_item_open" && /^\[[ x]\] /i.test(first.content)) {
      item.attrSet("class", "boxed");
      first.content = first.content.replace(/^\[ \] /, "☐ ").replace(/^\[x\] /i, "☑ ");
    }
    for (const link of token.children?.filter((child) => child.type === "link_open") ?? []) {
      link.attrSet("target", "_blank");
      link.attrSet("rel", "noopener noreferrer");
    }
  }
});

const mostCharacters = 500_000;

export function Markdown({ text }: { text: string }) {
  const plain = text.length > mostCharacters;
  const html = useMemo(
    () => (plain ? "" : markdown.render(text.replace(/^\uFEFF/, ""))),
    [text, plain],
  );
  return plain ? (
    <pre class="plain-text">{text}</pre>
  ) : (
    <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />
  );
}
