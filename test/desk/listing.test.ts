// The pages are written here, in the shapes that each kind of shop gives its markup.
import { expect, it } from "vitest";
import { assessItem } from "../../src/desk/guard/offer-rules.ts";
import { readListing } from "../../src/desk/offers/listing.ts";
import { addressOf, NOW, offerOf } from "./fixtures.ts";

const script = (text) => `<script type="application/ld+json">${text}</script>`;
const linked = (thing) => script(JSON.stringify(thing));
const usd = (price, more = {}) => ({ "@type": "Offer", price, priceCurrency: "USD", ...more });
const product = (offers, more = {}) => linked({ "@type": "Product", name: "Lamp", offers, ...more });
const specified = (price, more = {}) => usd(price, { "@type": "UnitPriceSpecification", ...more });
const variant = (id, price, availability = "InStock") => ({
  "@type": "Product",
  offers: usd(price, { url: `/lamp?variant=${id}`, availability: `http://schema.org/${availability}` }),
});
const group = (...hasVariant) => linked({ "@type": "ProductGroup", name: "Lamp", hasVariant });
const magento = (stock) => `<body itemscope itemtype="http://schema.org/Product"><span itemprop="name">Lamp</span>
  <div class="product-info-main"><span class="old-price">$9.00</span><div class="stock ${stock}"></div>
  <span itemprop="offers" itemscope itemtype="http://schema.org/Offer"><meta itemprop="price" content="7.5" />
  <meta itemprop="priceCurrency" content="USD" /></span></div></body>`;
const read = (html, query = "") => readListing(html, `https://shop.example/lamp${query}`, NOW);

it.each([
  [
    "a book inside a page",
    linked({ "@type": "WebPage", mainEntity: { "@type": "Book", name: "Lamp", offers: usd("7.50") } }),
  ],
  [
    "a person's offer",
    linked({
      name: "Seller",
      makesOffer: { "@type": "Offer", priceSpecification: specified("7.5"), itemOffered: { name: "Lamp" } },
    }),
  ],
  [
    "WooCommerce's sale",
    product([
      { priceSpecification: [specified("9", { priceType: "https://schema.org/ListPrice" }), specified("7.5")] },
    ]),
  ],
  [
    "WooCommerce's variants at one price",
    product({ "@type": "AggregateOffer", lowPrice: "7.5", highPrice: "7.5", priceCurrency: "USD" }),
  ],
  ["Shopify's one variant in stock", group(variant(1, "5", "OutOfStock"), variant(2, "7.50"))],
  ["the Shopify variant that the URL names", group(variant(1, "5"), variant(2, "7.50")), "?variant=2"],
  ["Magento's microdata", magento("available")],
  [
    "a sale that is over",
    product(usd(7.5, { priceSpecification: specified(5, { priceType: "SalePrice", validThrough: "2026-11-01" }) })),
  ],
  [
    "a members' price beside it",
    product({ priceSpecification: [specified(7.5), specified(5, { validForMemberTier: {} })] }),
  ],
  ["a related product beside it", product(usd(7.5), { isRelatedTo: { "@type": "Product", offers: usd(1) } })],
  [
    "a raw line break and a trailing comma",
    script(`{"name":"Lamp","description":"a,]\n\tb","offers":${JSON.stringify(usd(7.5))},}`),
  ],
  [
    "Open Graph alone",
    '<meta property="og:title" content="Lamp"><meta property="og:price:amount" content="7,50"><meta property="og:price:currency" content="USD">',
  ],
])("reads today's price from %s", (_, html, query?) => {
  const { product: name, price, currency, soldOut } = read(html, query);
  expect([name, price, currency, soldOut]).toEqual(["Lamp", "7.5", "USD", undefined]);
});

it.each([
  [
    product({ "@type": "AggregateOffer", lowPrice: 5, highPrice: 9, priceCurrency: "USD" }),
    "several prices (5 USD, 9 USD)",
  ],
  [product(usd(5, { priceValidUntil: "2026-11-01" })), "not valid today"],
  [script('{"name": "A 6" lamp", "offers": {"price": 5}}'), "broken JSON-LD"],
  [script(`${"[".repeat(5_000)}${"]".repeat(5_000)}`), "no schema.org offer"],
])("says why a page has no one price: %#", (html, why) => expect(() => read(html)).toThrow(why));

it.each([
  ...["https://schema.org/OutOfStock", "SoldOut", "schema:Discontinued", { "@id": "https://schema.org/PreOrder" }].map(
    (availability) => product(usd(7.5, { availability })),
  ),
  magento("unavailable"),
])("has the Guard block what is out of stock: %#", (html) => {
  const offer = offerOf("a", read(html));
  const [{ findings }] = assessItem({ minimum: {} }, [offer], { now: NOW, payees: [addressOf(1)] }, () => addressOf(1));
  expect(findings[0]).toEqual({ rule: "R-01", verdict: "BLOCK", reason: "It has no stock." });
});
