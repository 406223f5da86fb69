import './style/base.css';
import './style/layout.css';
import './style/stage.css';
import { type JSX, render } from 'preact';
import { keepDrafts } from './drafts.ts';
import { followEdits } from './findings.ts';
import { followMarkers } from './marking.ts';
import { StatusBar, TopBar, Warnings } from './panels/bars.tsx';
import { MarkersDialog, SaveDialog, ShortcutsDialog } from './panels/dialogs.tsx';
import { Findings } from './panels/findings-panel.tsx';
import { Bones, Meshes } from './panels/outliner.tsx';
import { PaintPanel } from './panels/paint-panel.tsx';
import { PoseBar, PosePanel } from './panels/pose-panel.tsx';
import { SkeletonPanel } from './panels/skeleton-panel.tsx';
import { ToolsPanel } from './panels/tools-panel.tsx';
import { ViewBar, Viewport } from './panels/viewport.tsx';
import { watchFile } from './saving.ts';
import { followKeys } from './shortcuts.ts';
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
    <Warnings />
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
    <MarkersDialog />
    <ShortcutsDialog />
  </>,
  root,
);
followKeys();
followEdits();
followMarkers();
watchFile();
keepDrafts();
