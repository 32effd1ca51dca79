// The street: the Vault, the gate, three shops and the exchange. It is drawn as a scene ends, and town.css moves it there.
import type { CSSProperties } from "react";
import { type Scene, SHOPS } from "./scenes.ts";
import "./town.css";

const [HOME, GATE, SHOP_WIDTH] = [52, 146, 74];
const stopAt = (stop: number): number => 186 + stop * SHOP_WIDTH;

const SHOP_COLOURS = [
  ["#f3d9b1", "#c8553d"],
  ["#d5e5d0", "#3d7a5c"],
  ["#d9dcf0", "#5560a4"],
];
const AGENT_COLOURS = ["#2a9d8f", "#e07a3f", "#7b6cd0", "#d0567f", "#3f88c5"];
const LAMPS = { allowed: "#4cc97f", held: "#f6bd3b", denied: "#f0564a" };
const MARKS = { allowed: "M-4 0l3 3 5-6", held: "M0-4v4l3 2", denied: "M-3-3l6 6m0-6l-6 6" };
const INK = "#26302e";

const fitted = (name: string, most: number): string => (name.length > most ? `${name.slice(0, most - 1)}…` : name);

const Sign = ({ x, y, children }: { x: number; y: number; children: string }) => (
  <text x={x} y={y} textAnchor="middle" fontSize={10} fontWeight={600} fill={INK}>
    {children}
  </text>
);

const Tree = ({ x, y }: { x: number; y: number }) => (
  <g transform={`translate(${x} ${y})`}>
    <rect x={-1.5} y={-8} width={3} height={10} fill="#7a5c43" />
    <circle cy={-15} r={10} className="town-leaves" />
    <circle cx={-6} cy={-9} r={6} className="town-leaves" />
    <circle cx={6} cy={-10} r={6} className="town-leaves" />
  </g>
);

const Cloud = ({ x, y }: { x: number; y: number }) => (
  <path d={`M${x} ${y}a8 8 0 0 1 5-14a12 12 0 0 1 23-3a9 9 0 0 1 8 17z`} className="town-cloud" />
);

function Shop({ stop, name }: { stop: number; name?: string }) {
  const [wall, trim] = SHOP_COLOURS[stop]!;
  return (
    <g transform={`translate(${stopAt(stop)} 0)`}>
      <rect x={46} y={96} width={7} height={18} fill="#8b6f5a" />
      <rect y={122} width={66} height={64} fill={wall} />
      <path d="M-3 123l12-20h48l12 20z" fill={trim} />
      <rect x={2} y={127} width={62} height={15} rx={2} fill="#fffdf6" />
      <Sign x={33} y={138}>
        {name ? fitted(name, 11) : ""}
      </Sign>
      <rect x={7} y={158} width={26} height={18} rx={1} className="town-window" />
      <rect x={41} y={158} width={17} height={28} rx={1} fill={trim} />
      {[0, 1, 2, 3, 4, 5].map((stripe) => (
        <path key={stripe} d={`M${stripe * 11} 146h11v7a5.5 5 0 0 1-11 0z`} fill={stripe % 2 ? "#fffdf6" : trim} />
      ))}
    </g>
  );
}

const Exchange = () => (
  <g transform={`translate(${stopAt(SHOPS)} 0)`}>
    <rect x={3} y={118} width={62} height={62} fill="#b9b4a4" />
    <path d="M-3 112l37-24 37 24z" fill="#ebe6d6" />
    <path d="M22 107l8-6 5 3 10-7" fill="none" stroke="#3d7a5c" strokeWidth={2} />
    <rect y={112} width={68} height={17} fill="#fffdf6" />
    <Sign x={34} y={124}>
      Exchange
    </Sign>
    {[5, 21, 39, 55].map((x) => (
      <rect key={x} x={x} y={129} width={8} height={51} fill="#ebe6d6" />
    ))}
    <rect x={-2} y={180} width={72} height={6} fill="#d8d3c2" />
  </g>
);

const Vault = () => (
  <g>
    <rect x={14} y={112} width={76} height={74} fill="#2d6a63" />
    <path d="M22 104a30 26 0 0 1 60 0z" fill="#e9c46a" />
    <rect x={10} y={103} width={84} height={18} rx={2} fill="#fffdf6" />
    <Sign x={52} y={116}>
      Vault
    </Sign>
    <circle cx={52} cy={155} r={22} fill="#cfdedb" stroke="#14423d" strokeWidth={3} />
    <path d="M52 143v24M40 155h24M43.5 146.5l17 17m0-17l-17 17" stroke="#14423d" strokeWidth={2} />
    <circle cx={52} cy={155} r={5} fill="#e9c46a" />
  </g>
);

const Gate = ({ outcome }: Pick<Scene, "outcome">) => (
  <g transform={`translate(${GATE} 0)`}>
    <rect x={-16} y={150} width={6} height={40} fill="#8d8a80" />
    <rect x={10} y={150} width={6} height={40} fill="#8d8a80" />
    <path
      className="town-bars"
      d="M-7 152v66M0 152v66M7 152v66M-10 172h20M-10 190h20M-10 208h20"
      stroke="#5b4a3c"
      strokeWidth={3}
      strokeLinecap="round"
    />
    <path d="M-20 158V82h8v7h8v-7h8v7h8v-7h8v76z" fill="#b0aca0" />
    <path d="M-20 130h40M-20 144h40M-6 130v14M8 144v14" stroke="#9a968b" />
    <circle cy={108} r={9} fill={INK} />
    <circle cy={108} r={6.5} fill={LAMPS[outcome]} className="town-verdict" />
  </g>
);

function Agent({ scene: { agent, grant, sum, outcome } }: { scene: Scene }) {
  const colour = AGENT_COLOURS[(grant - 1) % AGENT_COLOURS.length];
  return (
    <g className="town-agent">
      <ellipse cy={217} rx={11} ry={2.5} opacity={0.2} />
      <g className="town-body">
        <path d="M-4 208v8M4 208v8M0 180v-5" stroke={INK} strokeWidth={3} strokeLinecap="round" />
        <circle cy={173} r={2.5} fill="#e9c46a" />
        <rect x={-8} y={195} width={16} height={15} rx={4} fill={colour} />
        <rect x={-10} y={179} width={20} height={15} rx={5} fill={colour} />
        <rect x={-5} y={182} width={13} height={8} rx={3} fill="#fffdf6" />
        <path d="M-1 185v2M4.5 185v2" stroke={INK} strokeWidth={2} strokeLinecap="round" />
        <circle cx={10} cy={203} r={4.5} fill="#f2c94c" stroke="#a67c00" />
      </g>
      <g transform="translate(-17 171)" className="town-verdict">
        <circle r={8} fill={LAMPS[outcome]} stroke="#fffdf6" strokeWidth={1.5} />
        <path d={MARKS[outcome]} fill="none" stroke={INK} strokeWidth={2} strokeLinecap="round" />
      </g>
      <rect x={-36} y={223} width={72} height={sum ? 26 : 15} rx={5} fill="#fffdf6" />
      <Sign x={0} y={234}>
        {fitted(agent, 12)}
      </Sign>
      <Sign x={0} y={245}>
        {fitted(sum, 12)}
      </Sign>
    </g>
  );
}

/** With a new `key`, it plays again. The line beside it says all that it shows. */
export function Drawing({ scene }: { scene: Scene }) {
  const { outcome, stop, signs } = scene;
  const wait = GATE - 30;
  const way = { "--home": HOME, "--gate": wait, "--end": outcome === "allowed" ? stopAt(stop) + 33 : wait };
  return (
    <svg
      viewBox="0 30 490 226"
      aria-hidden
      data-outcome={outcome}
      className="town w-full rounded-md"
      style={way as CSSProperties}
    >
      <rect width={490} height={256} className="town-sky" />
      <circle cx={400} cy={58} r={14} className="town-sun" />
      <Cloud x={60} y={66} />
      <Cloud x={250} y={72} />
      <path d="M0 150q70-60 170-18t170-14 150 10v70H0z" className="town-hills" />
      <rect y={178} width={490} height={78} className="town-grass" />
      <Tree x={110} y={184} />
      <Tree x={174} y={182} />
      <rect y={192} width={490} height={30} className="town-road" />
      <Vault />
      {SHOP_COLOURS.map((_, place) => (
        <Shop key={place} stop={place} name={signs[place]} />
      ))}
      <Exchange />
      <Gate outcome={outcome} />
      <Agent scene={scene} />
    </svg>
  );
}
