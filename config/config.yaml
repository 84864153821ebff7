datasets: {}
experiments: {}
