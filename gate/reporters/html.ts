import { COLOUR_MAPS, type ColourMap } from '../../renders/paints.ts';
import type { CharacterReport, Report, ReportedFinding } from '../report.ts';
import { SCRIPT, STYLE } from './html-style.ts';
import { Markup, markup } from './markup.ts';
import { levelOf, remarksOf, runRemarksOf, tallyOf, verdictOf, whereOf } from './text.ts';

/** PNG bytes, by path within the report's folder. */
export type Pictures = ReadonlyMap<string, Uint8Array>;

function image(pictures: Pictures, path: string | undefined, alt: string, kind: string = ''): Markup | undefined {
  const bytes = pictures.get(path ?? '');
  return (
    bytes &&
    markup`<img class="${kind}" alt="${alt}" src="data:image/png;base64,${new Markup(Buffer.from(bytes).toString('base64'))}">`
  );
}

function legend({ title, colours, labels }: ColourMap): Markup {
  const stops = colours.map((colour) => `rgb(${colour})`).join(',');
  return markup`<span class="legend">${title}<i style="background:linear-gradient(90deg,${stops})"></i><b>${labels.map((label) => markup`<span>${label}</span>`)}</b></span>`;
}

function comparison(
  { expected, actual, diff }: NonNullable<ReportedFinding['pictures']>,
  pictures: Pictures,
): Markup | undefined {
  const golden = image(pictures, expected, 'golden');
  return (
    golden &&
    markup`<figure class="wide"><div class="slider">${golden}${image(pictures, actual, 'actual')}</div><input type="range" aria-label="Golden or actual"><figcaption>Golden on the left, actual on the right</figcaption></figure>
<figure class="wide">${image(pictures, diff, 'difference')}<figcaption>What changed</figcaption></figure>`
  );
}

function findingCard(finding: ReportedFinding, pictures: Pictures): Markup {
  const { closeUp, weights } = finding.pictures ?? {};
  const { symptoms = [], remedy, bones, place } = finding;
  const [near, painted] = [image(pictures, closeUp, 'close-up'), image(pictures, weights, 'weights')];
  return markup`<article class="finding"><div>
<h4><span class="tag ${levelOf(finding)}">${levelOf(finding)}</span> ${finding.code} <span class="dim">${whereOf(finding)}</span></h4>
<p>${finding.message}${symptoms.length > 0 && ` It also causes: ${symptoms.join(', ')}.`}</p>
<p><b>Cause.</b> ${finding.cause}</p>
<p><b>Remedy.</b> ${finding.command ? markup`<code>${remedy}</code>` : remedy}</p>
${finding.accepted !== undefined && markup`<p><b>Accepted.</b> ${finding.accepted}</p>`}
<p class="dim">${bones.length > 0 && `Bones: ${bones.join(', ')}. `}${place && `At ${place.centre.map((value) => value.toFixed(2)).join(', ')} m in the bind pose.`}</p></div>
${near && markup`<figure>${near}<figcaption>${finding.pose}</figcaption></figure>`}
${painted && markup`<figure>${painted}<figcaption>${bones[0]} on ${finding.mesh}, at rest</figcaption>${legend(COLOUR_MAPS.weights)}</figure>`}
${comparison(finding.pictures ?? {}, pictures)}
${finding.otherPictures?.map((other) => markup`<details><summary>${other.pose}</summary><div class="finding">${comparison(other, pictures)}</div></details>`)}
</article>`;
}

function contactSheet({ pictures: sheet = [] }: CharacterReport, index: number, pictures: Pictures): Markup {
  const views = ['shaded', 'stretch', 'volume'] as const;
  return markup`<h3>Poses</h3><div class="sheet">
${views.map((view) => markup`<label><input type="radio" name="view-${index}" value="${view}"${view === 'shaded' && markup` checked`}> ${view}</label>`)}
<div class="stretch">${legend(COLOUR_MAPS.stretch)}</div><div class="volume">${legend(COLOUR_MAPS.volume)}</div>
<div class="grid">${sheet.map((entry) => markup`<figure>${views.map((view) => image(pictures, entry[view], `${entry.pose}, ${view}`, view))}<figcaption>${entry.pose}</figcaption></figure>`)}</div></div>`;
}

function figureTable({ poses }: CharacterReport): Markup {
  const cells = (values: number[]): Markup[] =>
    values.map((value) => markup`<td>${Number.isInteger(value) ? value : Number(value).toFixed(4)}</td>`);
  return markup`<details><summary>Figures</summary><table><tr><th>pose</th>${Object.keys(poses[0].metrics).map((name) => markup`<th>${name}</th>`)}</tr>
${poses.map(({ name, metrics }) => markup`<tr><td>${name}</td>${cells(Object.values(metrics))}</tr>`)}</table></details>`;
}

function section(character: CharacterReport, index: number, alone: boolean, pictures: Pictures): Markup {
  const verdict = character.ok ? 'pass' : 'fail';
  return markup`<details class="character" id="character-${index}"${(alone || !character.ok) && markup` open`}>
<summary><span class="tag ${verdict}">${verdict}</span> <h2>${character.file}</h2> <span class="dim">${tallyOf(character)}</span></summary>
${character.error && markup`<p>${character.error}</p>`}
${character.findings.length > 0 && markup`<h3>Findings</h3>${character.findings.map((finding) => findingCard(finding, pictures))}`}
${character.pictures?.some(({ shaded }) => pictures.has(shaded)) && contactSheet(character, index, pictures)}
<h3>Details</h3>${remarksOf(character).map((remark) => markup`<p class="dim">${remark}</p>`)}
${character.poses.length > 0 && figureTable(character)}</details>`;
}

/** Every character with the codes of its findings, those that failed first. */
function overview({ characters }: Report): Markup {
  const rows = [...characters.entries()].sort(([, a], [, b]) => Number(a.ok) - Number(b.ok));
  return markup`<ul class="overview">${rows.map(([index, { ok, file, findings }]) => markup`<li><span class="tag ${ok ? 'pass' : 'fail'}">${ok ? 'pass' : 'fail'}</span> <a href="#character-${index}">${file}</a> <span class="dim">${[...new Set(findings.map(({ code }) => code))].join(', ')}</span></li>`)}</ul>`;
}

/**
 * The report as one self-contained HTML page. Pictures are embedded; those not in `pictures` are left out.
 * @example await writeFile('index.html', htmlReport(report, new Map()));
 */
export function htmlReport(report: Report, pictures: Pictures): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>skinproof: ${verdictOf(report)}</title><style>${new Markup(STYLE)}</style></head>
<body><h1>${verdictOf(report)}</h1>${runRemarksOf(report).map((remark) => markup`<p>${remark}</p>`)}
${report.characters.length > 1 && overview(report)}
${report.characters.map((character, index) => section(character, index, report.characters.length === 1, pictures))}
<script>${new Markup(SCRIPT)}</script></body></html>
`.text;
}
