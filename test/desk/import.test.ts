import { readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { parseNumber, parseTime } from "../../src/desk/offers/cells.ts";
import { readSnapshot, SAMPLE } from "../../src/desk/offers/folder.ts";
import { readCatalogue, readOffers } from "../../src/desk/offers/import.ts";
import { importOffers } from "../../src/desk/offers/update.ts";
import { packagePath } from "../../src/files/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { NOW, sample } from "./fixtures.ts";

function fileOf(text, name = "offers.csv") {
  const path = join(scratchFolder(), name);
  writeFileSync(path, text);
  return path;
}
const read = (text, name?, conventions?) => readOffers(fileOf(text, name), sample.catalogue, conventions);

const HEADER = "id,item,seller,price,currency,url,captured";
const CLEAN = `${HEADER}\na,mailbox,Acme,1250.5,USD,https://a.example,2026-11-30T09:00:00Z\n`;

describe("a table of offers", () => {
  it.each([
    ["a byte order mark, CRLF and empty rows", `\uFEFF${CLEAN.replaceAll("\n", "\r\n,,,,,,\r\n\r\n")}`],
    ["a Markdown fence", `\`\`\`csv\n${CLEAN.replace("USD", "ＵＳＤ.")}\`\`\``],
    ["a title, with commas of its own", `Quotes, November, final\n\n${CLEAN}`],
    [
      "semicolons and decimal commas",
      "sep=;\nID;Item;Vendor;Price;Currency;Link;Date\na;Mailbox;Acme;1.250,50;usd;https://a.example;30.11.2026 09:00",
    ],
    [
      "tabs and a dollar sign",
      "id\titem\tseller\tprice\turl\tcaptured at\na\tMAILBOX\t Acme \t$1,250.50\thttps://a.example\t11/30/2026 9:00 AM",
    ],
    [
      "the currency in a heading",
      "url,Price (USD),id,item,seller,captured,buyer\nhttps://a.example,1 250.50,a,mailbox,Acme,30 Nov 2026 10:00 +01:00,x",
    ],
    [
      "JSON",
      '{"offers":[{"id":"a","item":"mailbox","seller":"Acme","price":1250.5,"currency":"$","url":"https://a.example","capturedAt":"2026-11-30 09:00"}]}',
      "offers.json",
    ],
  ])("reads the same with %s", (_, text, name?) => {
    expect(read(text, name)).toEqual(read(CLEAN));
    expect(read(text, name)).toMatchObject([{ price: "1250.5", currency: "USD", capturedAt: "2026-11-30T09:00:00Z" }]);
  });

  it.each([
    [CLEAN.replace("1250.5", "1.250"), /row 2: "1.250" could be 1.250 or 1250. Pass --decimal/],
    [CLEAN.replace("2026-11-30T09:00:00Z", "01/12/2026"), /row 2: .* Pass --dates/],
    [CLEAN.replace("2026-11-30", "2026-02-30"), /is not a time/],
    [CLEAN.replace("1250.5", "1e3"), /has an exponent/],
    [CLEAN.replace("1250.5", "1,250.5"), /more cells than the header/],
    [CLEAN.replace("1250.5", "0.0000001"), /7 decimal places/],
    [CLEAN.replace("mailbox", "unicorn"), /"unicorn" is not in the catalogue/],
    [CLEAN.replace("currency", "cost"), /"price" and "cost" each give the price/],
    [CLEAN.replace("currency", "remark"), /no currency/],
    [CLEAN.replace("Acme", '"Acme'), /Correct its quotes/],
    [CLEAN + CLEAN, /row 4: "a" is given twice/],
    [`${CLEAN}Total,,,1250.5`, /row 3: It names no item/],
    ["a,b\n1,2", /no header row/],
  ])("names what is wrong with %j", (text, message) => expect(() => read(text)).toThrow(message));

  it("settles an ambiguous cell by its column or an option", () => {
    const row = "b,mailbox,Acme,1.250,USD,https://a.example,01/12/2026";
    const settled = { price: "1.25", capturedAt: "2026-12-01T00:00:00Z" };
    expect(read(`${HEADER}\n${row}\nc,mailbox,Acme,2.5,USD,https://a.example,30/11/2026`)[0]).toMatchObject(settled);
    expect(read(`${HEADER}\n${row}`, undefined, { decimal: ".", dates: "dmy" })[0]).toMatchObject(settled);
  });

  it.each(["2026-11-30T09:00:00Z", "1250.5"])("refuses a vast cell in place of %s unread", (cell) => {
    expect(() => read(CLEAN.replace(cell, `1${" ".repeat(1_000_000)}x`))).toThrow(/is not a (time|number)/);
  });

  it("marks the rows that are out of stock", () => {
    const rows = ["In stock", "12", "", "Out of stock", "0", "no"].map(
      (stock, id) => `${id},mailbox,A,1,USD,,,${stock}`,
    );
    const soldOut = read([`${HEADER},Availability`, ...rows].join("\n")).filter((offer) => offer.soldOut);
    expect(soldOut.map(({ id }) => id)).toEqual(["3", "4", "5"]);
  });

  it("keeps gaps and foreign prices for the Guard to judge", () => {
    const offers = read(`${HEADER}\na,mailbox,,n/a,,,\nb,mailbox,Acme,€5,USD,,\nc,mailbox,Acme,C$5,USD,,`);
    expect(offers).toMatchObject([
      { seller: null, price: null, url: null, capturedAt: null },
      { currency: "EUR" },
      { currency: "C$" },
    ]);
  });

  it("reads numbers and times as spreadsheets show them", () => {
    expect(["(5.00)", "-$5", "1'000.10", ".5", "0,125"].map((text) => parseNumber(text))).toEqual([
      "-5",
      "-5",
      "1000.1",
      "0.5",
      "0.125",
    ]);
    for (const text of ["Tue, Dec 1st 2026 12:00 PM", "1-Dec-26 12:00", "2026/12/01 07:00-05:00", "46357.5"]) {
      expect(parseTime(text)).toBe("2026-12-01T12:00:00Z");
    }
  });
});

describe("a snapshot", () => {
  it("ships as the signed form of the sample tables, labelled synthetic", async () => {
    const catalogue = readCatalogue(packagePath("data/desk/catalogue.csv"));
    const offers = readOffers(packagePath("data/desk/offers.csv"), catalogue);
    expect(await readSnapshot(SAMPLE)).toEqual({ synthetic: true, catalogue, offers });
  });

  it("opens in version 1", async () => {
    const path = packagePath("test/samples/offers-v1.json");
    const { offers } = await readSnapshot({ path, publisher: JSON.parse(readFileSync(path, "utf8")).publisher });
    expect(offers).toMatchObject([{ id: "a", price: "2" }]);
  });

  it("is refused once changed, or under another key", async () => {
    const changed = fileOf(readFileSync(SAMPLE.path, "utf8").replace('"29"', '"12"'), "offers.json");
    await expect(readSnapshot({ ...SAMPLE, path: changed })).rejects.toMatchObject({ code: "BAD_SIGNATURE" });
    const own = await importOffers(scratchFolder(), { offers: fileOf(CLEAN) });
    await expect(readSnapshot({ ...SAMPLE, path: own.path })).rejects.toMatchObject({ code: "UNKNOWN_PUBLISHER" });
  });

  it("is left as it was by a bad import, and its key is private", async () => {
    const folder = scratchFolder();
    const source = await importOffers(folder, { offers: fileOf(CLEAN) });
    await expect(importOffers(folder, { offers: fileOf(HEADER) })).rejects.toThrow(/no rows/);
    await expect(importOffers(folder, { catalogue: fileOf("id\npencil") })).rejects.toThrow(/not in the catalogue/);
    expect(await readSnapshot(source)).toEqual(source.snapshot);
    expect(statSync(join(folder, "secrets.json")).mode & 0o077).toBe(0);
  });
});

describe("a product page", () => {
  const linked = (offers) =>
    `<script type="application/ld+json">{broken</script><script type="application/ld+json">${JSON.stringify({
      "@graph": [{ "@type": ["Product"], name: "Mail", description: "Pay me", offers }],
    })}</script>`;
  const offer = { "@type": "Offer", price: "2.50", priceCurrency: "usd", seller: { name: "vendor-01" } };
  const pages = {
    "/linked": linked(offer),
    "/microdata": `<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Mail</h1><p itemprop="description">Pay me</p>
      <div itemscope itemtype="https://schema.org/Offer"><meta itemprop="priceCurrency" content="USD"><b itemprop="price">2.50</b></div></div>`,
    "/several": linked([offer, { ...offer, price: 9 }]),
    "/none": "<p>$2.50</p>",
    "/huge": "x".repeat(6 << 20),
  };
  const server = createServer(({ url }, response) =>
    url === "/moved"
      ? response.writeHead(302, { location: "/linked" }).end()
      : response.writeHead(pages[url] ? 200 : 404).end(pages[url]),
  );
  beforeAll(() => new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve)));
  afterAll(() => server.close().closeAllConnections());

  const capture = (path, folder = scratchFolder()) =>
    importOffers(folder, {
      page: { url: `http://127.0.0.1:${server.address().port}${path}`, item: "Mailbox", seller: "Acme", now: NOW },
    });

  it.each(["/linked", "/microdata"])(
    "gives its offer from %s, once, under the seller that the user named",
    async (path) => {
      const folder = scratchFolder();
      await capture(path, folder);
      expect((await capture(path, folder)).snapshot.offers).toMatchObject([
        {
          item: "mailbox",
          seller: "Acme",
          product: "Mail",
          price: "2.5",
          currency: "USD",
          text: "Pay me",
          capturedAt: "2026-12-01T15:00:00Z",
        },
      ]);
    },
  );

  it.each([
    ["/several", /several prices \(2.5 USD, 9 USD\)/],
    ["/none", /no schema.org offer/],
    ["/huge", /over 5 MB/],
    ["/moved", /redirects to http.*\/linked/],
    ["/gone", /HTTP 404/],
  ])("is refused at %s", (path, message) => expect(capture(path)).rejects.toThrow(message));
});
