// The report of a schedule scenario.
const rows = rowsOf(data.results);
const numbersOf = (text) => (text === null ? null : Float64Array.from(text.split(' ').slice(0, -1), Number));
const [hour, day] = [3600, 86400];
const has = (key) => rows.some((row) => row[key] !== null);
const currency = distinct(rows, 'currency').filter(Boolean).join(' or ') || 'money';
const span = Math.max(rows[0].span_s, 1);

function duration(seconds) {
  const [size, unit] = [[10 * day, day, 'd'], [hour, hour, 'h'], [120, 60, 'min'], [0, 1, 's']].find(([from]) => Math.abs(seconds) >= from).slice(1);
  return `${digits(seconds / size)} ${unit}`;
}

const offsetAt = (instant) => (data.offsets.findLast(([from]) => from <= instant) ?? data.offsets[0])[1];
const clock = (instant) => new Date(1000 * (instant + offsetAt(instant))).toISOString().slice(0, 19).replace('T', ' ');

const unpacked = [];
function timelineOf(index) {
  const packed = data.timelines[index];
  unpacked[index] ??= {...packed, ids: packed.ids.split('\n'),
    ...Object.fromEntries(['power', 'carbon', 'price', 'solar', 'bars'].map((key) => [key, numbersOf(packed[key])]))};
  return unpacked[index];
}

function sideBySide() {
  add(main, 'h2', 'The policies side by side');
  const charts = add(main, 'div', '', 'charts');
  const shown = rows.slice(0, 24);
  const bars = (title, note, unit, sets, stacked = false) => {
    const figure = chart(charts, title, note, 'bar', sets.map(([label, index, value]) => series(label, index, shown.map(value), {borderWidth: 0})),
      {indexAxis: 'y', scales: {x: {stacked, title: {display: true, text: unit}}, y: {stacked, ticks: {autoSkip: false}}}},
      shown.map((row) => row.label.split(/ \((.*)\)$/).filter(Boolean)));
    figure.querySelector('.canvas').style.height = `${7 + 2.6 * shown.length}rem`;
  };
  for (const [name, key, idle, saving, bound, unit] of [['Carbon', 'carbon_kg', 'idle_carbon_kg', 'carbon_saving_kg', 'carbon_bound_kg', 'kg of CO2'],
                                                       ['Cost', 'cost', 'idle_cost', 'cost_saving', 'cost_bound', currency]]) {
    if (!has(key)) continue;
    bars(name, 'Of the jobs, and of the nodes between them', unit, [['jobs', 0, (row) => row[key] - row[idle]], ['idle nodes', 7, (row) => row[idle]]], true);
    const part = (row, value) => (row[saving] === null || row[key] + row[saving] === 0 ? null : 100 * value / Math.abs(row[key] + row[saving]));
    if (rows.every((row) => !row[saving]) && !has(bound)) continue;
    bars(`${name} saved against easy`, has(bound) ? 'No schedule within the delay passes the bound' : '', '% of the total',
         [['saved', 2, (row) => part(row, row[saving])], ...(has(bound) ? [['bound', 7, (row) => (row[bound] === null ? null : part(row, row[key] + row[saving] - row[bound]))]] : [])]);
  }
  bars('Energy', 'At the plug', 'kWh', [['jobs', 0, (row) => row.job_j / 3.6e6], ['idle nodes', 7, (row) => row.idle_j / 3.6e6]], true);
  bars('Waiting', 'In the queue or suspended', 'hours', [['mean', 1, (row) => row.mean_wait_s / hour], ['longest', 4, (row) => row.max_wait_s / hour]]);
  table(add(main, 'div', '', 'policies'), rows, [['label', 'policy'], ['carbon_kg', 'CO2 (kg)', digits], ['carbon_saving_kg', 'saved (kg)', digits], ['carbon_saving_of_bound', 'of the bound', percent],
    ['cost', `cost (${currency})`, digits], ['cost_saving', 'saved', digits], ['cost_saving_of_bound', 'of the bound', percent],
    ['wall_j', 'energy (kWh)', (value) => digits(value / 3.6e6)], ['green_share', 'green', percent], ['peak_power_w', 'peak (kW)', (value) => digits(value / 1e3)],
    ['mean_wait_s', 'mean wait', duration], ['max_wait_s', 'longest', duration], ['late_jobs', 'late', digits], ['utilisation', 'utilisation', percent],
    ['jobs', 'jobs', digits], ['rejected', 'rejected', digits], ['resumes', 'resumes', digits]]);
}

// Which run is shown, and which stretch of it, in seconds from its start.
const view = {run: Math.max(0, rows.slice(0, data.timelines.length).findIndex((row) => row.moves_work)), from: 0, length: span};

function timeAxis({start}) {
  const steps = [1, 5, 15, 60, 300, 900, hour, 3 * hour, 6 * hour, day, 2 * day, 7 * day, 28 * day, 91 * day, 365 * day, 3650 * day];
  const step = steps.find((each) => view.length / each <= (innerWidth < 700 ? 4 : 10)) ?? steps.at(-1);
  const afterBuildTicks = (scale) => {
    scale.ticks = [];
    for (let local = Math.ceil((start + view.from + offsetAt(start + view.from)) / step) * step; ; local += step) {
      const value = local - offsetAt(local - offsetAt(local)) - start;
      if (value > view.from + view.length) break;
      scale.ticks.push({value});
    }
  };
  const callback = (value) => clock(start + value).slice(...(step >= day ? [0, 10] : [5, step < 60 ? 19 : 16]));
  return {type: 'linear', min: view.from, max: view.from + view.length, afterBuildTicks, ticks: {callback, maxRotation: 0}, title: {display: true, text: data.zone}};
}

// The same margins, so that both charts line up.
const margin = (more) => ({afterFit: (scale) => { scale.width = 64; }, ...more});

function eachBar(timeline, visit) {
  const {bars, step} = timeline;
  for (let i = 0; i < bars.length; i += 5) {
    const [begin, end] = [bars[i] * step / 100, (bars[i] + bars[i + 1]) * step / 100];
    if (end >= view.from && begin <= view.from + view.length) visit(begin, end, bars[i + 2], bars[i + 3], bars[i + 4], i / 5);
  }
}

const waitColours = [[0.01, '#0072b2', 'none'], [0.25, '#56b4e9', 'up to a quarter of the limit'], [1, '#e69f00', 'within the limit'], [Infinity, '#d55e00', 'late']];

Chart.register({
  id: 'schedule',
  beforeDatasetsDraw({ctx, chartArea: area, scales: {x, y}, canvas}) {
    if (!canvas.closest('.timeline')) return;
    const timeline = timelineOf(view.run);
    ctx.save();
    ctx.beginPath();
    ctx.rect(area.left, area.top, area.width, area.height);
    ctx.clip();
    ctx.fillStyle = '#009e7330';
    for (const [begin, end] of timeline.windows) ctx.fillRect(x.getPixelForValue(begin), area.top, (end - begin) / view.length * area.width, area.height);
    if (canvas.ariaLabel === 'Jobs on the nodes') {
      const limit = rows[view.run].max_delay_s;
      eachBar(timeline, (begin, end, first, nodes, wait) => {
        const [width, height] = [(end - begin) / view.length * area.width, nodes / y.max * area.height];
        ctx.fillStyle = waitColours.find(([share]) => wait <= share * limit + 0.5)[1];
        ctx.fillRect(x.getPixelForValue(begin), y.getPixelForValue(first + nodes), width > 3 ? width - 1 : width, height > 3 ? height - 1 : height);
      });
    }
    ctx.restore();
  },
});

// The visible part of a series, as steps; where it has too many, their means.
function visible(values, step) {
  const [first, last] = [Math.floor(view.from / step), Math.min(values.length, Math.ceil((view.from + view.length) / step))];
  const hours = Math.round(day / step);
  const group = last - first <= 1500 ? 1 : (view.length > 60 * day && hours) || Math.ceil((last - first) / 1000);
  const points = [];
  for (let i = first; i < last; i += group) {
    const part = values.subarray(i, Math.min(last, i + group));
    points.push({x: i * step, y: part.reduce((a, b) => a + b) / part.length});
  }
  return points.length ? [...points, {x: last * step, y: points.at(-1).y}] : points;
}

function powerChart(parent, timeline, signal) {
  const row = rows[view.run];
  const line = (label, index, values, step, more) => series(label, index, visible(values, step), {stepped: true, pointRadius: 0, borderWidth: 1.5, ...more});
  const datasets = [line(row.label, 0, timeline.power, timeline.step, {borderWidth: 2})];
  const easy = rows.findLastIndex((other, i) => other.policy === 'easy' && i < data.timelines.length && (i < view.run || !rows.slice(0, i).some((each) => each.policy === 'easy')));
  if (row.policy !== 'easy' && easy >= 0) datasets.push(line(rows[easy].label, 7, timelineOf(easy).power, timelineOf(easy).step));
  if (timeline.solar) datasets.push(line('solar, over the PUE', 4, timeline.solar, timeline.step));
  if (row.power_budget_w !== null) datasets.push(series('budget', 6, [0, span].map((x) => ({x, y: row.power_budget_w / 1e3})), {pointRadius: 0, borderWidth: 1, borderDash: [4, 4]}));
  if (signal) datasets.push(line(signal, 1, timeline[signal], timeline.step, {yAxisID: 'signal'}));
  const title = (text) => ({display: true, text});
  const figure = chart(parent, 'Power against the signal', timeline.windows.length ? 'Green windows are shaded' : '', 'line', datasets, {
    interaction: {mode: 'nearest', axis: 'x', intersect: false},
    scales: {x: timeAxis(timeline), y: margin({beginAtZero: true, title: title('kW at the plug')}),
             signal: margin({position: 'right', grid: {display: false}, ticks: {display: !!signal}, title: title({carbon: 'g/kWh', price: `${currency}/MWh`}[signal] ?? '')})}});
  Chart.getChart(figure.querySelector('canvas')).options.plugins.tooltip.callbacks.title = ([item]) => clock(timeline.start + item.parsed.x);
  return figure;
}

function ganttChart(parent, timeline) {
  const note = timeline.drawn_share < 0.9995 ? `Only the largest jobs are drawn, with ${percent(timeline.drawn_share)} of the node time. ` : '';
  const figure = chart(parent, 'Jobs on the nodes', `${note}Colours show the wait; the limit is ${duration(rows[view.run].max_delay_s)}`, 'scatter',
    waitColours.map(([, backgroundColor, label]) => ({label, backgroundColor, pointStyle: 'rect', data: []})),
    {layout: {padding: {right: 64}}, scales: {x: timeAxis(timeline), y: margin({min: 0, max: rows[view.run].nodes, ticks: {precision: 0}, title: {display: true, text: 'node'}})}});
  const [canvas, hint] = [figure.querySelector('canvas'), add(figure, 'p', 'Point at a job for its details', 'note')];
  canvas.onpointermove = ({offsetX, offsetY}) => {
    const {x, y} = Chart.getChart(canvas).scales;
    const [time, node] = [x.getValueForPixel(offsetX), y.getValueForPixel(offsetY)];
    eachBar(timeline, (begin, end, first, nodes, wait, index) => {
      if (time < begin || time > end || node < first || node > first + nodes) return;
      hint.textContent = `Job ${timeline.ids[index]}: nodes ${first} to ${first + nodes - 1}, about ${duration(end - begin)} from ${clock(timeline.start + begin).slice(0, 16)}; it waited ${duration(wait)}`;
    });
  };
  return figure;
}

function overTime() {
  add(main, 'h2', 'Over time');
  const controls = add(main, 'p', '', 'controls');
  const charts = add(main, 'div', '', 'charts timeline');
  const choose = (name, options, selected, pick) => {
    const select = add(add(controls, 'label', `${name} `), 'select');
    for (const [text, value] of options) add(select, 'option', text).value = value;
    select.value = selected;
    select.onchange = () => { pick(select.value); draw(); };
    select.parentElement.hidden = options.length < 2;
  };
  choose('Policy', rows.slice(0, data.timelines.length).map((row, i) => [row.label, i]), view.run, (value) => { view.run = Number(value); });
  const signals = [['carbon', 'carbon_kg'], ['price', 'cost']].filter(([, key]) => has(key)).map(([name]) => [name, name]);
  let signal = signals.at(rows[view.run].policy === 'least-carbon' ? 0 : -1)?.[0];
  choose('Signal', signals, signal, (value) => { signal = value; });
  const lengths = [['all', span], ['4 weeks', 28 * day], ['a week', 7 * day], ['a day', day], ['3 hours', 3 * hour], ['10 minutes', 600]];
  choose('Show', lengths.filter(([, length], i) => i === 0 || (length < span && length >= data.timelines[0].step)), view.length, (value) => { view.length = Number(value); });
  const slider = Object.assign(add(add(controls, 'label', 'From '), 'input'), {type: 'range', min: 0, step: 'any', value: 0});
  slider.oninput = () => { view.from = slider.valueAsNumber; draw(); };
  function draw() {
    const timeline = timelineOf(view.run);
    slider.max = span - view.length;
    slider.step = view.length / 8;
    view.from = Math.min(view.from, span - view.length);
    slider.parentElement.hidden = view.length >= span;
    charts.style.minHeight = `${charts.offsetHeight}px`;  // or the page would jump
    clear(charts);
    for (const figure of [powerChart(charts, timeline, timeline[signal] && signal), ganttChart(charts, timeline)]) figure.className = 'wide';
    for (const canvas of charts.querySelectorAll('canvas')) Chart.getChart(canvas).resize();
  }
  draw();
}

for (const finding of data.findings.slice(1)) add(main, 'p', finding);
sideBySide();
overTime();
assumptions();
