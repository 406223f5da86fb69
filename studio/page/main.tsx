import './style/base.css';
import './style/layout.css';
import './style/stage.css';
import { type JSX, render } from 'preact';
import { followEdits } from './findings.ts';
import { followMarkers } from './marking.ts';
import { DiskWarning, StatusBar, TopBar } from './panels/bars.tsx';
import { SaveDialog, ShortcutsDialog } from './panels/dialogs.tsx';
import { Findings } from './panels/findings-panel.tsx';
import { Bones, Meshes } from './panels/outliner.tsx';
import { PaintPanel } from './panels/paint-panel.tsx';
import { PoseBar, PosePanel } from './panels/pose-panel.tsx';
import { SkeletonPanel } from './panels/skeleton-panel.tsx';
import { ToolsPanel } from './panels/tools-panel.tsx';
import { ViewBar, Viewport } from './panels/viewport.tsx';
import { guardEdits } from './saving.ts';
import { onKey } from './shortcuts.ts';
import { type Mode, mode } from './state.ts';

const PANELS: Record<Mode, () => JSX.Element> = {
  pose: PosePanel,
  paint: PaintPanel,
  tools: ToolsPanel,
  skeleton: SkeletonPanel,
};

function ModePanel(): JSX.Element {
  const Panel = PANELS[mode.value];
  return (
    <section class="mode-panel" aria-label={mode.value}>
      <Panel />
    </section>
  );
}

const root = document.getElementById('studio') as HTMLElement;
root.replaceChildren();
root.className = 'ready';
render(
  <>
    <TopBar />
    <DiskWarning />
    <aside class="left">
      <Meshes />
      <Bones />
    </aside>
    <main>
      <ViewBar />
      <Viewport />
      <PoseBar />
    </main>
    <aside class="right">
      <ModePanel />
      <Findings />
    </aside>
    <StatusBar />
    <SaveDialog />
    <ShortcutsDialog />
  </>,
  root,
);
addEventListener('keydown', onKey);
followEdits();
followMarkers();
guardEdits();
