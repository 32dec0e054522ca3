import { Brain, SearchX } from "lucide-preact";
import { path, withQuery } from "../data/api";
import { ago, joined } from "../data/format";
import { useData, useQuery } from "../data/hooks";
import { Card } from "../ui/basics";
import { options, SearchBox, Select } from "../ui/forms";
import { Markdown } from "../ui/markdown";
import { Empty, Loaded, Page } from "../ui/page";
import { Lead, Table } from "../ui/table";

interface MemoryFile {
  squad: string;
  agent: string;
  type: string;
  path: string;
}

interface Hit extends MemoryFile {
  line: number;
  date: string | null;
  snippet: string;
  /** Offsets in the snippet's UTF-8. */
  highlights: [number, number][];
}

const linkTo = ({ squad, agent, type }: MemoryFile) => withQuery("/memory", { squad, agent, type });

function Snippet({ hit }: { hit: Hit }) {
  const bytes = new TextEncoder().encode(hit.snippet);
  const cuts = [0, ...hit.highlights.flat()];
  const parts = cuts.map((cut, at) => new TextDecoder().decode(bytes.slice(cut, cuts[at + 1])));
  return (
    <p class="prose">
      {parts.map((part, at) => (at % 2 ? <mark key={cuts[at]}>{part}</mark> : part))}
    </p>
  );
}

function Hits({ text, squad }: { text: string; squad?: string }) {
  return (
    <Loaded
      from={useData<{ results: Hit[] }>(withQuery("memory/search", { text, squad, limit: 30 }))}
    >
      {({ results }) =>
        results.length === 0 ? (
          <Empty
            icon={SearchX}
            title="Nothing matches"
            about="The search goes by words, not by meanings."
          />
        ) : (
          <ul class="hits">
            {results.map((hit) => (
              <li key={`${hit.path}:${hit.line}`}>
                <Snippet hit={hit} />
                <a class="small" href={linkTo(hit)}>
                  {joined(`${hit.squad}/${hit.agent}`, hit.type, `line ${hit.line}`, hit.date)}
                </a>
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}

function FileText({ squad, agent, type }: Omit<MemoryFile, "path">) {
  const shown = useData<{ files: { path: string; text: string }[] }>(
    withQuery(path`memory/files/${squad}`, { agent, type }),
  );
  return (
    <Page title={`${squad}/${agent}`} about={type} within={{ title: "Memory", href: "/memory" }}>
      <Loaded from={shown}>
        {({ files }) =>
          files.map((file) => (
            <Card key={file.path}>
              <Markdown text={file.text} />
            </Card>
          ))
        }
      </Loaded>
    </Page>
  );
}

export function MemoryPage() {
  const { query, set } = useQuery();
  const list = useData<{ entries: (MemoryFile & { updatedAt: string })[] }>("memory");
  const { squad, agent, type, text } = query;
  if (squad && agent && type) {
    return <FileText squad={squad} agent={agent} type={type} />;
  }
  const files = (entries: NonNullable<typeof list.data>["entries"]) =>
    entries.length === 0 ? (
      <Empty
        icon={Brain}
        title="Nothing is remembered yet"
        about="A squad saves its state and what it has learnt after each run."
      />
    ) : (
      <Table
        label="Memory files"
        rows={entries.filter((file) => !squad || file.squad === squad)}
        keyOf={(file) => file.path}
        columns={[
          {
            title: "File",
            class: "main",
            cell: (file) => <Lead href={linkTo(file)} title={`${file.squad}/${file.agent}`} />,
          },
          { title: "Holds", cell: (file) => file.type },
          { title: "Changed", class: "number muted", cell: (file) => ago(file.updatedAt) },
        ]}
      />
    );
  return (
    <Page title="Memory" about="What the squads have learnt.">
      <div class="composer">
        <SearchBox
          label="Search the memory"
          value={text}
          onInput={(words) => set({ text: words })}
        />
        <Select bare label="Squad" value={squad ?? ""} onChange={(name) => set({ squad: name })}>
          <option value="">All squads</option>
          {options([...new Set(list.data?.entries.map((file) => file.squad))])}
        </Select>
      </div>
      <Card flush>
        {text?.trim() ? (
          <Hits text={text} squad={squad} />
        ) : (
          <Loaded from={list}>{({ entries }) => files(entries)}</Loaded>
        )}
      </Card>
    </Page>
  );
}
