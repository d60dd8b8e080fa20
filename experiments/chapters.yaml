# For each notebook: the experiments that it reads, and the figures and tables that it writes,
# with their captions, in order of appearance. `typeset` tables also come as Markdown and LaTeX.
01_dual_identities:
  figures:
    conjugates: Generators (left) and their conjugates (right). A dot marks the end of a conjugate's domain where it is finite there.
    biconjugate: A function that is not convex, and its biconjugate, the largest convex function below it.
  tables:
    generators: Each closed form against a brute-force supremum. The restricted conjugate is shown for h = (−1, 0.2, 0.4) under Q = (0.5, 0.3, 0.2).
02_theorem_1:
  figures:
    theorem1_bounds: The paper's Figure 1, computed for P = Beta(4, 2) and Q = Beta(2, 2). Both KL bounds along two lines of test functions through the optimum h*.
    theorem1_classes: The share of the divergence that each bound misses when h is a polynomial with no constant term.
  tables:
    theorem1_gap: Both bounds for the test function h(z) = 0.3 z, for every f.
03_theorem_2:
  results: [schedules, alphas]
  figures:
    theorem2_ratio: Left, the fitted ratio for N(1, 1) against N(0, 1) from 500 points each. Right, the two terms of the objective as λ varies.
    theorem2_schedules: The KL estimate as n grows, for three schedules of λ. Bars are two standard errors.
    theorem2_alpha: The α-divergences of N(1, 1) from N(0, 1). Bars are two standard errors.
  tables:
    theorem2_duality: Primal meets dual. The primal is maximised by a general-purpose optimiser that shares no code with our solver.
04_table_1:
  results: [table1, table1_readings, table1_equal]
  figures:
    table1_mse: Mean squared error of each estimator, with two standard errors.
    table1_agreement: Our means minus the printed ones, in standard errors of the difference. The band is ±3; triangles are off the scale.
  tables:
    table1: Table 1 recomputed, with standard errors of the last digits in brackets. Bold marks the lowest MSE of the paper's five estimators, and italics the lower of Ours and NWJ.
    table1_comparison: The printed means, and in brackets how many standard errors of the difference ours lie above them.
    table1_readings: How many of the 28 printed means of Ours and NWJ each reading of the paper's settings matches.
    table1_paired: Paired differences in squared error, in standard errors. A negative value favours the first estimator.
  typeset: [table1]
05_gaussian_model:
  figures:
    continuation: Left, the contour. Right, one resample's error by direct count, and from the resolvent at three distances η from the cut.
06_ec_replica:
  results: [pca_thresholds]
  figures:
    opper1_histograms: Opper's first figure. The eigenvalues of 50 spherical Gaussian points in 25 dimensions, and their bootstrap histograms. Bars are two standard errors.
    opper2_density: Opper's second figure. The EC density over the histogram at μ = 3. Bars are two standard errors.
    opper3_error: Opper's third figure. Errors for 32 points in 25 dimensions at μ = 3, against the threshold. Bars are two standard errors.
    opper4_digits: Opper's fourth figure, on 100 MNIST fives at μ = 1. The density of eigenvalues (left) and the error (right). Bars are two standard errors.
  tables:
    replica_moments: ln E Zⁿ for whole n, from EC and from simulation, for 20 points in 10 dimensions at μ = 1 and Γ = 1.
07_corrections:
  results: [pca_thresholds, pca_ranks, pca_leave_one_out]
  figures:
    opper5_correction: Opper's fifth figure, on 100 MNIST fives. The null-space error (left), and what EC misses of it beside the second-order correction (right). Bars are two standard errors.
    pca_heavy_tails: Each method against brute force at μ = 1, on Gaussian and on heavy-tailed rows. Bands are two standard errors.
    pca_fresh: PCA fitted to 1,000 digits. Each estimate of the error, relative to the error on 4,000 fresh digits. The band is two standard errors of the fresh error.
  tables:
    pca_deviation: Deviation from brute force, in per cent. The first four columns are at μ = 1; noise is the brute force's own standard error.
08_your_own_data:
  figures:
    penguins: Where female and male penguins differ. Bars are 95% intervals.
    reweighting: People in fair or poor health (x) and all others (y) in the RAND experiment, and y reweighted to match x in four background columns.
    components: The held-out error of PCA on the breast cancer table (left), and each component's variance on training and on held-out rows (right).
    limits: Estimates and 95% intervals as a shift in one column grows, from 50 and from 1,000 rows a sample. Arrows mark intervals that end at ∞.
