/** The inline style sheet of the HTML report. */
export const STYLE: string = `
:root { color-scheme: dark; --line: #3a3f4a; --dim: #a3aab8; }
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 1240px; padding: 24px; background: #1b1d22; color: #e8eaee; font: 15px/1.5 system-ui, sans-serif; }
h1 { font-size: 26px; margin: 0 0 16px; } h2 { display: inline; font-size: 19px; overflow-wrap: anywhere; } h3 { margin: 24px 0 8px; font-size: 16px; }
h4, p { margin: 0 0 6px; overflow-wrap: anywhere; } summary { cursor: pointer; } .dim, figcaption { color: var(--dim); font-size: 13px; font-weight: 400; }
.character { border-top: 1px solid var(--line); padding: 16px 0; }
.tag { padding: 2px 9px; border-radius: 4px; font-size: 12px; font-weight: 700; text-transform: uppercase; color: #15171b; background: #aab2c0; vertical-align: middle; }
.tag.error, .tag.fail { background: #ff7b72; } .tag.warning { background: #f0c05a; } .tag.pass { background: #6fd68a; }
.finding { display: flex; flex-wrap: wrap; gap: 16px; margin: 10px 0; padding: 14px; background: #262930; border-radius: 8px; }
.finding > div { flex: 1 1 320px; } figure { margin: 0; } img { display: block; max-width: 100%; border-radius: 4px; }
.finding > figure { width: 260px; overflow-wrap: anywhere; } code { font: 13px ui-monospace, monospace; background: #15171b; padding: 2px 6px; border-radius: 4px; }
.legend { display: inline-block; width: 260px; max-width: 100%; font-size: 12px; color: var(--dim); vertical-align: middle; }
.legend i { display: block; height: 10px; border-radius: 2px; } .legend b { display: flex; justify-content: space-between; font-weight: 400; }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(220px, 1fr)); gap: 10px; margin-top: 10px; } .grid img { width: 100%; }
.sheet label { margin-right: 14px; cursor: pointer; } .sheet .shaded, .sheet .stretch, .sheet .volume { display: none; }
.sheet:has([value=shaded]:checked) .shaded, .sheet:has([value=stretch]:checked) .stretch, .sheet:has([value=volume]:checked) .volume { display: block; }
.finding > .wide { width: calc(50% - 8px); } .finding:has(.wide) > div { flex-basis: 100%; }
.finding > details { flex-basis: 100%; } .finding .finding { padding: 0; } @media (max-width: 700px) { body { padding: 12px; } .finding > .wide { width: 100%; } }
.overview { list-style: none; padding: 0; overflow-wrap: anywhere; } .overview li { margin: 6px 0; } a { color: inherit; }
.slider { position: relative; --at: 50%; } .slider img + img { position: absolute; top: 0; clip-path: inset(0 0 0 var(--at)); } .wide input, .wide img { width: 100%; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; display: block; overflow-x: auto; }
th, td { padding: 3px 9px; border-bottom: 1px solid var(--line); text-align: right; } tr > :first-child { text-align: left; }
`;

/** The inline script of the HTML report. It drives the slider between golden and actual images, and opens a linked character. */
export const SCRIPT: string = `
addEventListener('input', ({ target }) => {
  if (target.type === 'range') target.previousElementSibling.style.setProperty('--at', target.value + '%');
});
addEventListener('hashchange', () => document.getElementById(location.hash.slice(1))?.setAttribute('open', ''));
`;
