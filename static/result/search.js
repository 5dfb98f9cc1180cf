// Finds nodes by number, name, predictor or category. Enter goes to the next, and with Shift to the one before.

const plain = (text) => text.normalize("NFKC").toLowerCase();

export function followSearch(form, nodes) {
  const [input, output] = [form.querySelector("input"), form.querySelector("output")];
  let [hits, at] = [[], 0];

  function go(by) {
    if (!hits.length) return;
    at = (at + by + hits.length) % hits.length;
    const { row, side } = hits[at];
    output.value = `${(at + 1).toLocaleString("en")} of ${hits.length.toLocaleString("en")}`;
    nodes.unfoldTo(row);
    nodes.select(row, side);
    nodes.view.reveal("center");
  }

  input.addEventListener("input", async () => {
    if (!nodes.isWhole) await nodes.complete();
    const query = plain(input.value).trim();
    [hits, at] = [query ? find(nodes, query) : [], 0];
    nodes.found = new Set(hits.map(({ row }) => row));
    output.value = query && !hits.length ? "No node" : "";
    nodes.view.redraw();
    go(0);
  });
  input.addEventListener("keydown", ({ key, shiftKey, isComposing }) => {
    if (key === "Enter" && !isComposing) go(shiftKey ? -1 : 1);
    else if (key === "ArrowDown") nodes.focus(nodes.current);
  });
}

/** The node with that number comes first, then from the top down those that hold all the words. */
function find(nodes, query) {
  const number = Number(query.match(/^(?:node\s*|#)?(\d+)$/)?.[1]);
  const words = query.split(/\s+/);
  const hits = nodes.rows.flatMap((row) => {
    const numbered = row.nodes.indexOf(number);
    if (numbered >= 0) return { row, side: numbered, rank: -1 };
    const side = row.nodes.findIndex((_, each) => {
      const card = nodes.card(row, each);
      const text = card && plain([card.name, card.predictor, card.wholeBranch ?? card.branch].join(" "));
      return card && words.every((word) => text.includes(word));
    });
    return side < 0 ? [] : { row, side, rank: row.depth };
  });
  return hits.sort((one, other) => one.rank - other.rank);
}
