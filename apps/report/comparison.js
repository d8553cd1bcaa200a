// The report of a calibration or a validation.
const runs = rowsOf(data.runs);
const kernels = distinct(runs, 'kernel');
const quantities = [['time', 'time_s', 's'], ['power', 'power_w', 'W'], ['energy', 'energy_j', 'J']];
const layoutOf = (run) => [variantOf(run), run.n !== null && `n = ${run.n}`, run.precision === 'single' && 'single',
                           run.ranks > 0 && `${run.ranks} as ${run.placement}`].filter(Boolean).join(', ');

function agreement(parent, [name, column, unit]) {
  const [measured, predicted, error] = [`measured_${column}`, `predicted_${column}`, `${name}_error`];
  const rows = runs.filter((run) => run[measured] !== null);
  if (!rows.length) return;
  const text = (run) => `${[layoutOf(run), throttleText(run)].filter(Boolean).join(', ')}: ${digits(run[measured])} ${unit}, ${signedPercent(run[error])}`;
  const points = (y) => groups(rows, (run) => run.kernel).map(([kernel, own]) =>
    series(kernel, kernels.indexOf(kernel), own.map((run) => ({x: run[measured], y: y(run), text: text(run)})), {borderWidth: 0}));
  const values = rows.flatMap((run) => [run[measured], run[predicted]]);
  const exact = (y) => ({label: 'no error', data: extent(values).map((x) => ({x, y: y(x)})), showLine: true, pointRadius: 0,
                         pointStyle: 'line', borderColor: '#586273', borderWidth: 1});
  const x = () => axis(`measured (${unit})`, values);
  chart(parent, `Predicted against measured ${name}`, '', 'scatter', [...points((run) => run[predicted]), exact((value) => value)],
        {scales: {x: x(), y: axis(`predicted (${unit})`, values)}});
  chart(parent, `Error in ${name}`, '', 'scatter', [...points((run) => 100 * run[error]), exact(() => 0)],
        {scales: {x: x(), y: {title: {display: true, text: 'error (%)'}}}});
}

// For the longest series of runs that differ in one setting only.
function response(parent, throttle, other) {
  const lines = groups(runs, (run) => [layoutOf(run), run[other.key] !== null && `${run[other.key]} ${other.unit}`].filter(Boolean).join(', '))
    .filter(([, own]) => distinct(own, throttle.key).length > 1).sort((a, b) => b[1].length - a[1].length).slice(0, 6);
  const {place, order, scale} = throttleAxis(throttle, lines.flatMap(([, own]) => own));
  for (const [name, column, unit] of quantities.slice(0, 2)) {
    const shown = lines.filter(([, own]) => own.every((run) => run[`measured_${column}`] !== null));
    if (!shown.length) continue;
    const points = (own, kind) => own.sort(order).map((run) => ({x: place(run), y: run[`${kind}_${column}`]}));
    const datasets = shown.flatMap(([label, own], i) => [series(label, i, points(own, 'measured'), {showLine: false}),
                                                         series('', i, points(own, 'predicted'), {pointRadius: 0})]);
    chart(parent, `The response of ${name} to the ${throttle.name}`, 'Points are measured, and lines predicted', 'line', datasets,
          {scales: {x: scale, y: axis(`${name} (${unit})`, datasets.flatMap((each) => each.data.map(({y}) => y)))}});
  }
}

add(main, 'h2', 'Errors');
table(main, rowsOf(data.summary), [['kernel'], ['quantity'], ['runs'], ['median_error', 'median', percent],
  ['p90_error', '90th percentile', percent], ['worst_error', 'worst', percent], ['median_bias', 'median bias', signedPercent]]);
const charts = add(main, 'div', '', 'charts');
for (const quantity of quantities) agreement(charts, quantity);
response(charts, throttles[0], throttles[1]);
response(charts, throttles[1], throttles[0]);
add(main, 'h2', 'All runs');
table(main, runs, [['run'], ...runColumns, ...optionColumns, ...quantities.flatMap(([name, column, unit]) =>
  [[`measured_${column}`, `${name} (${unit})`, digits], [`predicted_${column}`, 'predicted', digits], [`${name}_error`, 'error', signedPercent]])]);
assumptions();
