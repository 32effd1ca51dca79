import { useMemo } from "react";
import type { CheckedRecord } from "../../../../../src/audit/index.ts";
import { nameOf } from "../../../../../src/browser.ts";
import { useSite } from "../../../site/context.ts";
import { Card } from "../../../ui/layout.tsx";
import { Badge, Empty } from "../../../ui/states.tsx";
import { Sentence, when } from "../../../ui/words.tsx";
import { Controls, usePlayhead } from "../playhead.tsx";
import { Drawing } from "./drawing.tsx";
import { scenesOf } from "./scenes.ts";

const SCENE_MS = 5_000;

export default function Town({ record }: { record: CheckedRecord }) {
  const site = useSite();
  const scenes = useMemo(() => scenesOf(record, (address) => nameOf(site, address)), [record, site]);
  const playhead = usePlayhead(scenes.length, SCENE_MS, 1);
  const scene = scenes[playhead.at - 1];
  if (!scene) return <Empty>No agent has asked for anything yet, so the town is quiet.</Empty>;
  return (
    <div className="max-w-4xl">
      <Card title="The town" about={`Decision ${playhead.at} of ${scenes.length}, on ${when(scene.time)}.`}>
        <Drawing key={playhead.at} scene={scene} />
        <p aria-live="polite" className="min-h-12">
          <Badge>{scene.outcome}</Badge> <Sentence brief>{scene.line}</Sentence>
        </p>
        <Controls playhead={playhead} label="Decision" start={1} />
      </Card>
    </div>
  );
}
