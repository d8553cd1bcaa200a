// The report of a user's program.
const {run} = data;
const calls = rowsOf(data.calls);
const named = new Map([[run.program, run]]);
const charts = add(main, 'div', '', 'charts');

function shareBars(title, note, index, shares) {
  chart(charts, title, note, 'bar', [series('', index, shares.map(([, share]) => 100 * share), {borderWidth: 0, maxBarThickness: 28})],
        {indexAxis: 'y', scales: {x: {title: {display: true, text: "share of the ranks' time (%)"}}}}, shares.map(([label]) => label));
}

shareBars('Where the time goes', 'The BLAS is priced by the model; other computation is timed and scaled', 0,
          [['BLAS', run.blas_share], ['other computation', run.host_timed_share], ['MPI', run.mpi_share], ['asleep', run.sleep_share],
           ['ended early', run.ended_share], ['system noise', run.noise_share]].filter(([, share], i) => i < 3 || share >= 0.0005));
shareBars('Time by MPI call', 'With the waiting for other ranks', 1, calls.filter(({share}) => share > 0).slice(0, 10).map(({call, share}) => [call, share]));
energyCharts(charts, 'At the plug', named, run.gpu_j > 0);
powerChart(charts, named, run.gpu_j > 0);

add(main, 'h2', 'All MPI calls');
table(main, calls, [['call'], ['count', 'count, of all ranks', digits], ['time_s', 'time per rank (s)', digits], ['share', 'share', percent]]);
add(main, 'h2', 'Sockets');
table(main, rowsOf(data.sockets), [['node'], ['socket'], ['socket_ranks', 'ranks'], ['package_j', 'package (J)', digits], ['dram_j', 'DRAM (J)', digits],
  ['mean_clock_ghz', 'mean clock (GHz)', digits]]);
assumptions();
