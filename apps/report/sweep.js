// The report of a sweep.
const results = rowsOf(data.results);
const runnable = results.filter((row) => row.status === 'ok');
const settings = ['platform', 'precision', 'n', 'block', 'ranks', 'placement', 'power_cap_w', 'frequency_ghz', 'scaling'];
const hasGpus = runnable.some((row) => row.gpu_j > 0);
const parts = billedParts(hasGpus);
// What makes two sparse rows the same job, but for its size.
const jobOf = (row) => JSON.stringify([row.stencil, row.matrix, row.tolerance, row.iterations_source === 'given' && [row.kernel, row.iterations]]);
const varies = (key) => distinct(runnable.filter((row) => row[key] !== null), key).length > 1;
const oddKeys = ['platform', 'block'].filter(varies);
const hasGrids = groups(runnable, (row) => `${row.kernel} ${row.ranks}`).some(([, rows]) => distinct(rows, 'grid').length > 1);

function nameOf(row) {
  const parts = [variantOf(row), `${row.ranks} as ${row.placement}`, hasGrids && row.grid, throttleText(row)];
  return parts.concat(oddKeys.map((key) => row[key] !== null && `${key} ${row[key]}`)).filter(Boolean).join(', ');
}

const point = (row, x, y) => ({x, y, text: `${nameOf(row)}: ${digits(row.time_s)} s, ${digits(row.wall_j)} J`});
const kernelColours = new Map(groups(runnable, variantOf).map(([variant], index) => [variant, index]));

// The rows of any kernel that differ from the leader in the `free` settings only.
function neighbours(leader, free) {
  const fixed = settings.filter((key) => !free.includes(key));
  const agrees = (row, key) => row[key] === leader[key] || (key === 'placement' && row.device !== leader.device) ||
     (key === 'block' && (row.block === null || leader.block === null));
  return runnable.filter((row) => jobOf(row) === jobOf(leader) && fixed.every((key) => agrees(row, key)) && (!hasGrids || row.ranks !== leader.ranks || row.grid === leader.grid));
}

function front(parent, title, rows, {leader, plain}) {
  const place = (row) => point(row, row.time_s, row.wall_j);
  const ring = (label, row, borderColor, pointStyle) =>
    ({label, data: [place(row)], borderColor, backgroundColor: 'transparent', pointStyle, pointRadius: 10, pointHoverRadius: 11, borderWidth: 2.5});
  const datasets = [ring(leader.recommended ? 'recommended' : 'best, but over a limit', leader, '#00795a', 'circle')];
  if (plain) datasets.push(ring(`plain: all ${plain.device === 'gpu' ? 'GPUs' : 'cores'}, no cap${plain.dvfs === leader.dvfs ? '' : ', no DVFS'}`, plain, '#1c2430', 'rect'));
  for (const [kernel, own] of groups(rows.filter((row) => row.within_limits), variantOf)) {
    datasets.push(series(kernel, kernelColours.get(kernel), own.map(place), {pointRadius: rows.length > 500 ? 2 : 3.5, borderWidth: 0}));
  }
  const over = rows.filter((row) => !row.within_limits);
  if (over.length) datasets.push({label: 'over a limit', data: over.map(place), borderColor: '#8b94a3', backgroundColor: 'transparent'});
  datasets.push({label: 'Pareto front', data: rows.filter((row) => row.pareto).sort((a, b) => a.time_s - b.time_s).map(place),
                 showLine: true, pointRadius: 0, pointStyle: 'line', borderColor: '#586273', borderWidth: 1.5});
  const all = plain ? [...rows, plain] : rows;
  return chart(parent, title, 'Lower left is better. No row beats one on the front in both.', 'scatter', datasets,
        {scales: {x: axis('time (s)', all.map((row) => row.time_s)), y: axis('energy at the plug (J)', all.map((row) => row.wall_j))}});
}

// Rows far from the front would squeeze it into a corner, so it then gets a chart of its own.
function fronts(parent, rows, choice) {
  const leaders = [choice.leader, ...rows.filter((row) => row.pareto)];
  const [slowest, dearest] = ['time_s', 'wall_j'].map((column) => extent(leaders.map((row) => row[column]))[1]);
  const near = rows.filter((row) => row.time_s <= 1.5 * slowest && row.wall_j <= 1.5 * dearest);
  const isSqueezed = rows.some((row) => row.time_s > 3 * slowest || row.wall_j > 3 * dearest);
  if (isSqueezed) front(parent, 'Energy against time, near the front', near, choice);
  front(parent, 'Energy against time', rows, choice).className = isSqueezed ? '' : 'wide';
}

function response(parent, leader, throttle) {
  const rows = neighbours(leader, [throttle.key]).filter((row) => row.block === leader.block || row.kernel !== leader.kernel);
  const {place, order, scale} = throttleAxis(throttle, rows);
  if (scale.labels.length < 2) return;
  const lines = groups(rows, (row) => [variantOf(row), row.block].join()).map(([, own]) => own.sort(order));
  for (const [column, name] of [['wall_j', 'Energy at the plug'], ['time_s', 'Time']]) {
    const datasets = lines.map((own) => series(variantOf(own[0]), kernelColours.get(variantOf(own[0])), own.map((row) => {
      const change = row[column] / own.at(-1)[column] - 1;
      return {x: place(row), y: 100 * change, text: `${nameOf(row)}: ${signedPercent(change)}`};
    })));
    chart(parent, `${name} by ${throttle.name}`, `n = ${leader.n} on ${leader.ranks} ranks as ${leader.placement}, against the loosest ${throttle.name}`,
          'line', datasets, {scales: {x: scale, y: {title: {display: true, text: 'change (%)'}}}});
  }
}

function scaling(parent, leader, key, free) {
  const rows = neighbours(leader, [key, ...free]);
  const values = distinct(rows, key);
  // A search may have skipped the others under this cap, and not without one.
  if (values.length < 2 && throttleText(leader)) scaling(parent, {...leader, power_cap_w: null, frequency_ghz: null}, key, free);
  if (values.length < 2) return;
  const lines = groups(rows, (row) => [variantOf(row), ...free.map((each) => row[each]), varies('block') && row.block].filter(Boolean).join(', '));
  const ticks = values.length <= 10 ? {afterBuildTicks: (scale) => { scale.ticks = values.sort((a, b) => a - b).map((value) => ({value})); }} : {};
  const note = [key === 'n' ? `${leader.ranks} ranks as ${leader.placement}` : `n = ${leader.n}`, throttleText(leader)].filter(Boolean).join(', ');
  for (const [column, name, title] of [['wall_j', 'Energy', 'energy at the plug (J)'], ['time_s', 'Time', 'time (s)']]) {
    const datasets = lines.map(([label, own], i) => series(label, free.length ? i : kernelColours.get(variantOf(own[0])),
      own.sort((a, b) => a[key] - b[key]).map((row) => point(row, row[key], row[column])), {showLine: true}));
    chart(parent, `${name} by ${key}`, note, 'scatter', datasets,
          {scales: {x: axis(key, values, ticks), y: axis(title, rows.map((row) => row[column]))}});
  }
}

function splits(parent, rows, {leader, plain}) {
  const named = new Map([leader, plain, ...rows.filter((row) => row.within_limits).slice(0, 6)].filter(Boolean).map((row) => [nameOf(row), row]));
  energyCharts(parent, 'The leading rows and the plain way, at the plug', named, hasGpus);
}

function power(parent, {leader, plain}) {
  const runs = plain && nameOf(plain) !== nameOf(leader) ? [leader, plain] : [leader];
  powerChart(parent, new Map(runs.map((run) => [nameOf(run), run])), hasGpus);
}

function advice(parent, {answer, remarks, commands}) {
  if (unbroken(answer) !== headline.textContent) add(parent, 'p', answer, 'answer');
  for (const remark of remarks) add(parent, 'p', remark);
  if (commands) add(parent, 'pre', commands);
}

function showChoice(parent, choice) {
  clear(parent);
  if (!data.mixes.length) headline.textContent = unbroken(choice.answer);
  advice(parent, choice);
  const rows = choice.rows.map((position) => results[position]);
  const charts = add(parent, 'div', '', 'charts');
  fronts(charts, rows, choice);
  for (const throttle of throttles) response(charts, choice.leader, throttle);
  scaling(charts, choice.leader, 'ranks', ['placement']);
  scaling(charts, choice.leader, 'n', []);
  splits(charts, rows, choice);
  power(charts, choice);
}

const verdict = (row) => (row.status !== 'ok' ? row.status
  : [row.recommended && 'best', row.tied && 'ties', row.pareto && 'on the front', !row.within_limits && 'over a limit'].filter(Boolean).join(', '));
const withVerdicts = (rows) => rows.map((row) => ({...row, verdict: verdict(row)}));

function showMix(mix) {
  add(main, 'h2', mix.question);
  advice(main, mix);
  const all = rowsOf(mix.settings);
  const rows = all.filter((row) => row.status === 'ok');
  const leader = rows.find((row) => row.recommended) ?? rows[0];
  const charts = add(main, 'div', '', 'charts');
  for (const [throttle, other] of leader ? [throttles, [...throttles].reverse()] : []) {
    const own = rows.filter((row) => row[other.key] === leader[other.key]);
    const {place, order, scale} = throttleAxis(throttle, own);
    if (own.length < 2) continue;
    const line = (label, index, column) => series(label, index, own.sort(order).map((row) => ({x: place(row), y: 100 * (row[column] - 1)})),
                                                  {pointRadius: own.map((row) => (row.recommended ? 7 : 3))});
    chart(charts, `The mix by ${throttle.name}`, 'Against no cap and no set clock; the large points are the best setting', 'line',
          [line('energy at the plug', 2, 'wall_ratio'), line('node time', 6, 'node_time_ratio')],
          {scales: {x: scale, y: {title: {display: true, text: 'change (%)'}}}});
  }
  const change = (ratio) => signedPercent(ratio - 1);
  table(add(charts, 'figure'), withVerdicts(all), [...runColumns.slice(-2), ['wall_ratio', 'energy at the plug', change],
    ['node_time_ratio', 'node time', change], ['worst_slowdown', 'worst slowdown', percent], ['verdict']]);
}

// A series is the rows that differ only in their ranks.
function showScaling() {
  const name = (row) => [variantOf(row), row.matrix, row.stencil && `${row.stencil} points`,
    row.n_per_rank ? `weak, n = ${row.n_per_rank} a rank` : `strong, n = ${row.n}`, varies('precision') && row.precision,
    varies('tolerance') && row.tolerance && `to ${row.tolerance}`, row.iterations_source === 'given' && `${row.iterations} iterations`,
    varies('placement') && row.placement, throttleText(row), ...oddKeys.map((key) => row[key])].filter(Boolean).join(', ');
  const studies = groups(runnable.filter((row) => row.iterations || row.n_per_rank), name).filter(([, rows]) => distinct(rows, 'ranks').length > 1);
  if (!studies.length) return;
  const select = add(add(main, 'h2', 'Scaling of '), 'select');
  select.ariaLabel = 'Series';
  for (const [label] of studies) add(select, 'option', label);
  const charts = add(main, 'div', '', 'charts');
  select.onchange = () => {
    clear(charts);
    const rows = studies[select.selectedIndex][1].sort((a, b) => a.ranks - b.ranks);
    const draw = (title, note, type, unit, lines, factor = 1) => {
      const shown = lines.filter(([, column]) => rows.some((row) => row[column]));
      const stacked = type === 'bar';
      if (!shown.length) return;
      chart(charts, title, note, type, shown.map(([label, column, index]) => series(label, index, rows.map((row) => factor * row[column]), stacked ? {borderWidth: 0} : {})),
            {scales: {x: {stacked, title: {display: true, text: rows[0].device === 'gpu' ? 'GPUs' : 'ranks'}},
                      y: {stacked, beginAtZero: true, title: {display: true, text: unit}}}}, rows.map((row) => row.ranks));
    };
    draw('Time', '', 'line', 'time (s)', [['all', 'time_s', 0], ['set-up', 'setup_time_s', 1], ['solve', 'solve_time_s', 2]]);
    draw('Static and dynamic energy', 'CPU is packages and DRAM', 'bar', 'energy (J)',
         [['CPU, static', 'cpu_static_j', 5], ['CPU, dynamic', 'cpu_dynamic_j', 0], ['GPU, static', 'gpu_static_j', 4], ['GPU, dynamic', 'gpu_dynamic_j', 1]]);
    draw('Dynamic energy per unknown', parts, 'line', 'energy (\u00b5J)', [['per unknown', 'dynamic_j_per_unknown', 2]], 1e6);
    draw('Dynamic energy per iteration', 'Without the set-up', 'line', 'energy (J)', [['per iteration', 'dynamic_j_per_iteration', 2]]);
    draw('Peak power', `${parts} of all nodes`, 'line', 'power (W)', [['peak', 'peak_power_w', 3]]);
    draw('Peak power of a GPU', '', 'line', 'power (W)', [['one GPU', 'gpu_peak_w', 1]]);
  };
  select.onchange();
}

data.mixes.forEach(showMix);
if (data.choices.length) {
  const heading = add(main, 'h2', data.choices.length === 1 ? data.choices[0].question : '');
  const view = add(main, 'div');
  if (data.choices.length > 1) {
    const select = add(heading, 'select');
    select.ariaLabel = 'Problem';
    for (const choice of data.choices) add(select, 'option', choice.question);
    select.selectedIndex = data.first_choice;
    select.onchange = () => showChoice(view, data.choices[select.selectedIndex]);
  }
  showChoice(view, data.choices[data.first_choice]);
}
showScaling();

add(main, 'h2', 'All rows');
const leadersFirst = withVerdicts(results).sort((a, b) => b.recommended - a.recommended || b.tied - a.tied);
table(main, leadersFirst, [...runColumns, ...optionColumns, ...oddKeys.map((key) => [key]), ...(hasGrids ? [['grid']] : []), ['time_s', 'time (s)', digits],
  ['wall_j', 'at the plug (J)', digits], ['mean_power_w', 'power (W)', digits], ['gflops_per_w', 'Gflop/J', digits],
  ['waiting_share', 'waiting', percent], ['switches', 'switches', digits], ['extra_memory_bytes', 'extra memory (MB)', (bytes) => digits(bytes / 1e6)],
  ['sampling_error', 'sampling error', percent], ['verdict']]);
assumptions();
