// Taking text out of the report: to the clipboard, or as a CSV file.

/** Text that a spreadsheet shows, and never runs as a formula. */
function inert(value) {
  const text = String(value ?? "");
  return /^[\t\r]|^\s*[=+\-@＝＋－＠]/.test(text) ? `'${text}` : text;
}

function delimited(lines, separator) {
  const quoted = (text) => (/[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return lines
    .map((line) => `${line.map((cell) => quoted(inert(cell))).join(separator)}\r\n`)
    .join("");
}

function saveCsv(name, lines) {
  // Without the byte-order mark, Excel does not read UTF-8.
  const href = URL.createObjectURL(
    new Blob(["\ufeff", delimited(lines, ",")], { type: "text/csv" }),
  );
  const download = `${new URL(settings.origin).hostname}-${name}-${settings.day}.csv`;
  element("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Tells whether it worked. Over plain http, browsers offer only the older of the two ways. */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return isCopied;
  }
}

let noticeTimer;

function notify(message) {
  byId("notice").textContent = message;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (byId("notice").textContent = ""), 4000);
}

async function copyAndTell(text, what, otherwise) {
  notify((await copy(text)) ? `Copied ${what}.` : `The browser would not copy. ${otherwise}`);
}
