// What all reports share. Text reaches the page through text nodes and canvases only, never as markup.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const main = document.querySelector('main');
// Okabe and Ito's colours, which readers with colour blindness can tell apart.
const colours = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#000000', '#999999'];
const shapes = ['circle', 'rect', 'triangle', 'rectRot'];
const colour = (index) => colours[index % colours.length];

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = '#3c4656';
Chart.defaults.font.family = 'system-ui, sans-serif';
Chart.defaults.plugins.legend.labels.usePointStyle = true;
Chart.defaults.plugins.legend.labels.boxWidth = 8;
Chart.defaults.plugins.legend.labels.boxHeight = 8;

const unbroken = (text) => text.replaceAll(' %', '\u00a0%');
const headline = document.getElementById('answer');
headline.textContent = unbroken(headline.textContent);

function add(parent, tag, text = '', className = '') {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = unbroken(text);
  if (className) element.className = className;
  return element;
}

const rowsOf = ({columns, rows}) => rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])));
const distinct = (rows, key) => [...new Set(rows.map((row) => row[key]))];
const extent = (values) => values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);

function groups(rows, key) {
  const found = new Map();
  for (const row of rows) (found.get(key(row)) ?? found.set(key(row), []).get(key(row))).push(row);
  return [...found];
}

const threeDigits = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 3});
const whole = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});
const digits = (value) => (Math.abs(value) >= 1000 ? whole : threeDigits).format(value);
const percent = (share) => `${(100 * share).toFixed(1)} %`;
const signedPercent = (share) => (share >= 0.0005 ? '+' : '') + percent(Math.abs(share) < 0.0005 ? 0 : share);

// The two things that can be set on a socket, with what stands for "not set".
const throttles = [
  {key: 'power_cap_w', name: 'cap', unit: 'W', unset: 'none', title: 'cap per socket (W)'},
  {key: 'frequency_ghz', name: 'clock', unit: 'GHz', unset: 'auto', title: 'clock (GHz)'},
];
const unsetOf = (key) => throttles.find((each) => each.key === key)?.unset ?? '';
const throttleText = (row) => throttles.filter(({key}) => row[key] !== null).map(({key, unit}) => `${row[key]} ${unit}`).join(', ');

// Logarithmic where the values span more than a factor of 8.
function axis(title, values, more = {}) {
  const [low, high] = extent(values);
  if (!(low > 0 && high > 8 * low)) return {type: 'linear', title: {display: true, text: title}, grace: '5%', ...more};
  const steps = high > 1e4 * low ? [1] : [1, 2, 5];
  const afterBuildTicks = (scale) => {
    scale.ticks = scale.ticks.filter(({value}) => steps.includes(Number(value.toExponential(3).split('e')[0])));
  };
  return {type: 'logarithmic', title: {display: true, text: title}, min: low / 1.25, max: high * 1.25, afterBuildTicks,
          ticks: {callback: digits}, ...more};
}

// From the tightest setting to none.
function throttleAxis({key, unset, title}, rows) {
  const values = distinct(rows, key).sort((a, b) => (a ?? Infinity) - (b ?? Infinity));
  const place = (row) => String(row[key] ?? unset);
  return {place, order: (a, b) => (a[key] ?? Infinity) - (b[key] ?? Infinity),
          scale: {type: 'category', labels: values.map((value) => String(value ?? unset)), title: {display: true, text: title}}};
}

const series = (label, index, points, more = {}) => ({
  label, data: points, borderColor: colour(index), backgroundColor: colour(index), borderWidth: 2, pointRadius: 3,
  pointStyle: shapes[Math.floor(index / colours.length) % shapes.length], ...more});

// A point may carry `text` for its tooltip.
function chart(parent, title, note, type, datasets, options, labels) {
  const figure = add(parent, 'figure');
  add(add(figure, 'figcaption', title), 'span', note);
  const canvas = add(add(figure, 'div', '', 'canvas'), 'canvas');
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', title);
  const label = (item) => item.raw?.text ?? `${item.dataset.label}: ${item.formattedValue}`;
  const plugins = {tooltip: {callbacks: {label}}, legend: {display: datasets.length <= 16, labels: {filter: ({text}) => text !== ''}}};
  new Chart(canvas, {type, data: {datasets, labels}, options: {plugins, ...options}});
  return figure;
}

function clear(element) {
  for (const canvas of element.querySelectorAll('canvas')) Chart.getChart(canvas).destroy();
  element.replaceChildren();
}

// Each column is [key, title, format]; one without any value is left out. A click on a title sorts by it.
function table(parent, rows, columns) {
  const page = 300;
  const shown = columns.filter(([key]) => rows.some((row) => (row[key] ?? '') !== ''));
  const isNumber = shown.map(([key]) => rows.some((row) => typeof row[key] === 'number'));
  const element = add(add(parent, 'div', '', 'scroll'), 'table');
  const head = add(add(element, 'thead'), 'tr');
  const body = add(element, 'tbody');
  const more = add(parent, 'button');
  const sorted = [...rows];
  const extend = (count) => {
    for (const row of sorted.slice(body.rows.length, body.rows.length + count)) {
      const line = add(body, 'tr', '', row.recommended ? 'best' : '');
      shown.forEach(([key, , format = String], i) => add(line, 'td', row[key] === null ? unsetOf(key) : format(row[key]), isNumber[i] ? 'number' : ''));
    }
    more.hidden = body.rows.length === sorted.length;
    more.textContent = `Show more (${body.rows.length} of ${sorted.length} rows)`;
  };
  more.onclick = () => extend(Math.max(page, body.rows.length));
  shown.forEach(([key, title = key], i) => {
    const cell = add(head, 'th', '', isNumber[i] ? 'number' : '');
    add(cell, 'button', title).onclick = () => {
      const sign = cell.ariaSort === 'ascending' ? -1 : 1;
      for (const other of head.cells) other.ariaSort = null;
      cell.ariaSort = sign > 0 ? 'ascending' : 'descending';
      const order = isNumber[i] ? (a, b) => a - b : new Intl.Collator('en', {numeric: true}).compare;
      sorted.sort((a, b) => (a[key] === null) - (b[key] === null) || sign * order(a[key] ?? '', b[key] ?? ''));
      body.replaceChildren();
      extend(page);
    };
  });
  extend(page);
}

const runColumns = [['kernel'], ['precision'], ['n'], ['ranks'], ['nodes'], ['placement'], ['power_cap_w', 'cap (W)'],
                    ['frequency_ghz', 'clock (GHz)']];

const optionColumns = [['broadcast'], ['chunk_bytes', 'chunk (B)'], ['dvfs', 'DVFS'], ['memory_threshold', 'memory threshold', percent],
                       ['matrix'], ['stencil'], ['variant'], ['iterations'], ['device'], ['gpu_power_cap_w', 'GPU cap (W)']];

// A kernel, with the options that it has.
function variantOf({kernel, broadcast, chunk_bytes: chunk, dvfs, memory_threshold: threshold, variant, device, gpu_power_cap_w: gpuCap}) {
  const options = [broadcast, chunk && `${chunk} B`, dvfs !== 'none' && dvfs, threshold && `${digits(100 * threshold)} %`,
                   variant !== 'classical' && variant, device === 'gpu' && 'on GPUs', gpuCap && `at ${gpuCap} W`];
  return [kernel, ...options].filter(Boolean).join(' ');
}

const billedParts = (hasGpus) => (hasGpus ? 'Packages, DRAM and GPUs' : 'Packages and DRAM');

// These two take a map from names to runs.
function energyCharts(parent, subject, named, hasGpus) {
  const bars = (title, note, stack) => chart(parent, title, note, 'bar',
    stack.map(([label, value, index]) => series(label, index, [...named.values()].map(value), {borderWidth: 0, maxBarThickness: 28})),
    {indexAxis: 'y', scales: {x: {stacked: true, title: {display: true, text: 'energy (J)'}}, y: {stacked: true}}}, [...named.keys()]);
  bars('Where the energy goes', subject, [
    ['package', (row) => row.package_j, 0], ['DRAM', (row) => row.dram_j, 4], ...(hasGpus ? [['GPU', (row) => row.gpu_j, 2]] : []),
     ['supply and the rest', (row) => row.wall_j - row.energy_j, 7]]);
  bars('What it is spent on', `${billedParts(hasGpus)}. Ranks that wait for each other poll.`, [
    ['static', (row) => row.static_j, 7], ['dynamic: computing', (row) => row.dynamic_j - row.waiting_j, 2], ['dynamic: waiting', (row) => row.waiting_j, 1]]);
}

function powerChart(parent, named, hasGpus) {
  const datasets = [...named].map(([name, run], i) => series(name, i === 0 ? 2 : 6,
    [...run.power, 0].map((watts, part) => ({x: run.time_s * part / run.power.length, y: watts})), {showLine: true, stepped: true, pointRadius: 0, pointHitRadius: 6}));
  chart(parent, 'Power over time', `${billedParts(hasGpus)} of all nodes`, 'scatter', datasets,
        {scales: {x: {title: {display: true, text: 'time (s)'}}, y: {beginAtZero: true, title: {display: true, text: 'power (W)'}}}});
}

function assumptions() {
  add(main, 'h2', 'What this assumes');
  const list = add(main, 'ul');
  for (const caveat of data.caveats) add(list, 'li', caveat);
  for (const {name, description, values} of data.platforms) {
    const details = add(main, 'details');
    add(details, 'summary', `Each value of ${name}${description ? ` (${description})` : ''}`);
    table(details, rowsOf(values), [['key'], ['value'], ['standing'], ['interval', '95 % interval'], ['meaning'], ['source']]);
  }
}
