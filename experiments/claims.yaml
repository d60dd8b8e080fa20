# What the two works claim, the section that tests it, and the verdict that we expect. A notebook
# measures each one, and the workflow fails if the computed verdict is not the expected one.
# `supplied` marks a claim whose data or code we had to supply. Entries with a `kind` are errata.

bidual: {source: Ruderman §1.1, section: "1.2", expect: reproduced, text: "A convex, lower semicontinuous f equals its bidual."}
dual_absolute: {source: Ruderman §1.1, section: "1.3", expect: reproduced, text: "The dual of abs(t − 1) is s on [−1, 1]."}
dual_logarithm: {source: Ruderman §1.1, section: "1.3", expect: reproduced, text: "The dual of −ln t is −1 − ln(−s)."}
equation_1: {source: Ruderman eq. 1, section: "1.5", expect: reproduced, text: "Restricting the supremum lowers it."}
theorem_1_supremum: {source: "Ruderman Theorem 1, eq. 2, 4, 5", section: "2.2", expect: reproduced, text: "The supremum of the restricted bound is the divergence."}
theorem_1_order: {source: "Ruderman Theorem 1, eq. 3", section: "2.2", expect: reproduced, text: "Divergence ≥ restricted bound ≥ unrestricted bound."}
donsker_varadhan: {source: Ruderman §1.2, section: "2.3", expect: reproduced, text: "For KL the restricted bound is Donsker and Varadhan's."}
figure_1: {source: Ruderman Figure 1, section: "2.3", expect: reproduced, text: "The restricted bound lies above, with the same peak."}
strictly_tighter: {source: Ruderman §3, section: "2.4", expect: differs, text: "It is strictly tighter everywhere but at the optimum."}
theorem_2: {source: "Ruderman Theorem 2, eq. 6 to 8", section: "3.3", expect: reproduced, text: "The dual programme, for a general convex penalty."}
equation_9: {source: "Ruderman Corollary 3, eq. 9", section: "3.3", expect: reproduced, text: "The dual for the squared norm."}
equation_10: {source: "Ruderman Corollary 3, eq. 10", section: "3.3", expect: reproduced, text: "The dual for the norm."}
mmd_reading: {source: Ruderman §2.1, section: "3.4", expect: reproduced, text: "The second term is a squared MMD."}
maxent_reading: {source: Ruderman §2.1, section: "3.4", expect: reproduced, text: "The first term is a maximum-entropy penalty."}
ratio_estimate: {source: Ruderman §2, section: "3.4", expect: reproduced, text: "The dual solution estimates dP/dQ."}
schedule_fast: {source: Ruderman §2.1, section: "3.5", expect: reproduced, text: "If λ falls faster than 1/n, the MMD term takes over."}
schedule_slow: {source: Ruderman §2.1, section: "3.5", expect: differs, text: "If λ falls more slowly, a wrong ratio goes unpunished."}
consistency: {source: "Ruderman §4, left open", section: "3.5", expect: reproduced, text: "The estimator converges at λ = 1/n (one experiment)."}
alpha_divergences: {source: "Ruderman §4, left open", section: "3.6", expect: reproduced, text: "The method extends to α-divergences."}
beta_kl: {source: Ruderman §3.1, section: "4.2", expect: reproduced, text: "The KL divergence of two Beta distributions."}
table_1_main: {source: Ruderman Table 1, section: "4.5", expect: reproduced, text: "The means of Ours, NWJ and WKV (at least 39 of 42)."}
table_1_mse: {source: Ruderman Table 1, section: "4.5", expect: reproduced, text: "Their mean squared errors (at least 39 of 42)."}
table_1_ulsif: {source: Ruderman Table 1, section: "4.5", expect: differs, text: "The means of uLSIF."}
table_1_risk: {source: Ruderman Table 1, section: "4.5", expect: differs, supplied: true, text: "The means of (f,l), by our reconstruction."}
beats_nwj: {source: Ruderman §3.3, section: "4.6", expect: reproduced, text: "Ours mostly has a lower MSE than NWJ."}
smaller_bias: {source: Ruderman §3, section: "4.6", expect: reproduced, text: "The tighter bound gives a smaller bias than NWJ."}
gain_grows: {source: Ruderman §3.3, section: "4.6", expect: reproduced, text: "The gain is largest for large divergences."}
chain: {source: Ruderman §3.3, section: "4.6", expect: reproduced, text: "Roughly, NWJ ≤ Ours ≤ KL."}
neighbours_less_biased: {source: Ruderman §3.3, section: "4.6", expect: differs, supplied: true, text: "For large divergences the neighbour methods are less biased."}
ulsif_worse: {source: Ruderman §3.3, section: "4.6", expect: reproduced, text: "uLSIF does less well than the others."}
knn_overshoots: {source: Ruderman §3.3, section: "4.6", expect: reproduced, text: "WKV overestimates in 10 dimensions."}
knn_mse: {source: Ruderman §3.3, section: "4.6", expect: reproduced, text: "There its MSE is typically much worse."}
all_underestimate: {source: Ruderman §3.3, section: "4.6", expect: reproduced, text: "All five underestimate B(1,1) vs B(10,10) in one dimension."}
risk_ignores_dimension: {source: Ruderman §3.3, section: "4.6", expect: reconstruction, supplied: true, text: "(f,l) does not share that dependence on dimension."}
advice_low: {source: Ruderman §3.3, section: "4.6", expect: reproduced, text: "Use Ours for a low divergence."}
advice_high: {source: Ruderman §3.3, section: "4.6", expect: differs, supplied: true, text: "Use (f,l) for a high divergence."}
advice_false_positives: {source: Ruderman §3.3, section: "4.6", expect: reproduced, text: "Variational estimators give fewer false positives."}
knn_fast: {source: Ruderman §3.3, section: "4.6", expect: reproduced, text: "WKV is attractive when time matters."}
rescaling: {source: Ruderman §3.1, section: "4.6", expect: reproduced, text: "The choice of σ gives invariance to rescaling."}

occupation_numbers: {source: "Opper, The model", section: "5.2", expect: reproduced, text: "A resample is described by occupation numbers (independent, if the number of draws is Poisson)."}
partition_function: {source: "Opper, The model", section: "5.3", expect: reproduced, text: "The two forms of Z are equal."}
identity_epsilon: {source: "Opper, Z as generating function", section: "5.4", expect: reproduced, text: "The derivative in ε gives the undrawn points' resolvent."}
identity_gamma: {source: "Opper, Z as generating function", section: "5.4", expect: reproduced, text: "The derivative in Γ gives Tr G."}
continuation: {source: "Opper, Analytical continuation", section: "5.5", expect: reproduced, text: "The resolvent at complex Γ gives the error."}
error_density: {source: "Opper, Analytical continuation", section: "5.5", expect: reproduced, text: "Its imaginary part tends to the error density."}
replica_moments: {source: "Opper, Replica trick", section: "6.3", expect: reproduced, text: "EC approximates the replicated integral."}
stationarity: {source: "Opper, Approximate inference", section: "6.3", expect: reproduced, text: "Matching moments makes the EC result stationary."}
replica_limit: {source: "Opper, Replica trick", section: "6.4", expect: reproduced, text: "The limit n → 0 gives the final result."}
free_energy: {source: "Opper, Approximate inference", section: "6.4", expect: reproduced, text: "The final result approximates the mean of ln Z."}
opper_figure_1: {source: Opper figure 1, section: "6.6", expect: reproduced, text: "Bootstrap histograms of the eigenvalues."}
opper_figure_2: {source: Opper figure 2, section: "6.6", expect: reproduced, text: "The EC density matches the histogram."}
opper_figure_3: {source: Opper figure 3, section: "6.6", expect: reproduced, text: "The EC error tracks the test error; the training error does not."}
opper_figure_4: {source: Opper figure 4, section: "6.6", expect: reconstruction, supplied: true, text: "Density and error on handwritten digits."}
ec_survives: {source: "Opper, Conclusion", section: "6.6", expect: reproduced, text: "EC survives the continuation and the limits."}
without_replicas: {source: "Opper, The result without replicas", section: "7.2", expect: reproduced, text: "The exact remainder is ln det(I + r)."}
first_order: {source: "Opper, The result without replicas", section: "7.2", expect: reproduced, text: "Its first order has mean 0."}
second_order: {source: "Opper, The result without replicas", section: "7.2", expect: reproduced, text: "Its second order is ΔF."}
cumulants: {source: "Opper, Correction to EC", section: "7.3", expect: reproduced, text: "The fourth cumulant leads to the same ΔF."}
opper_figure_5: {source: Opper figure 5, section: "7.4", expect: reconstruction, supplied: true, text: "The correction beside EC's null-space miss (our reading of the plot's labels)."}
infinite_dimension: {source: "Opper, PCA", section: "7.7", expect: reproduced, text: "The dimension may be infinite."}
ec_robust: {source: "Opper, Conclusion", section: "7.7", expect: differs, text: "EC appears robust (tested here on heavy tails, which the slides do not try)."}

misprint_logarithm: {source: Ruderman §1.1, section: "1.3", kind: misprint, text: "The dual of −ln t has ln s for ln(−s)."}
misprint_hellinger: {source: Ruderman §1.2, section: "1.4", kind: misprint, text: "Hellinger's generator is printed as √(t² − 1), which is not convex; (√t − 1)² is meant."}
misprint_kl_display: {source: Ruderman §1.2, section: "2.3", kind: misprint, text: "The KL display has exp φ + 1 for exp φ − 1."}
independence_not_needed: {source: Ruderman Theorem 2, section: "3.3", kind: unstated, text: "The proof assumes distinct points; the theorem holds without."}
misprint_mmd_limit: {source: Ruderman §2.1, section: "3.5", kind: misprint, text: "√n·MMD is said to tend to a normal law; it is bounded in probability if P = Q, but skewed."}
setting_sigma: {source: Ruderman §3.1, section: "4.5", kind: unstated, text: "The kernel is exp(−d²/σ), with σ the pooled variance summed over columns."}
setting_noise: {source: Ruderman §3.1, section: "4.5", kind: unstated, text: "N(0, 0.01) has standard deviation 0.01."}
setting_nwj: {source: Ruderman §3.1, section: "4.5", kind: unstated, text: "NWJ's estimate uses f(t) = t ln t − t + 1."}
setting_knn: {source: Ruderman §3.1, section: "4.5", kind: unstated, text: "WKV uses the first neighbour."}
setting_ulsif: {source: Ruderman §3, section: "4.5", kind: unstated, text: "Which formula uLSIF's ratio is plugged into; none of three gives the printed column."}
misprint_sign: {source: "Opper, Z as generating function", section: "5.4", kind: misprint, text: "The derivative in Γ has +d/Γ for −d/Γ."}
misprint_half: {source: "Opper, Approximate inference", section: "6.3", kind: misprint, text: "The exponent of p₁ lacks its ½."}
misprint_sums: {source: "Opper, The result without replicas", section: "7.2", kind: misprint, text: "ΔF has two sums over the points for one."}
setting_poisson: {source: Opper figures, section: "6.6", kind: unstated, text: "Poisson counts, or exactly μN draws; it hardly matters."}
setting_digits: {source: Opper figures 4 and 5, section: "6.6", kind: unstated, text: "The source and scale of the digits; we use centred MNIST fives."}
