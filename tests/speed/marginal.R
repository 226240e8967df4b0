# Writes the packages' own exams to a folder, and prints the least processor time of each fit.
suppressMessages({library(mirt); library(CDM)})
folder <- commandArgs(TRUE)[1]
pisa <- data.pisa00R.ct$data[, rownames(data.pisa00R.ct$q.matrix)]
key <- c(1, 4, 5, 2, 3, 1, 2, 1, 3, 1, 2, 4, 2, 1, 5, 3, 4, 4, 1, 4, 3, 3, 4, 1, 3, 5, 1, 3, 1, 5, 4, 5)
levels <- c("rasch-mml", "2pl-mml")
profiles <- c("dina-mml", "gdina-mml")
graded <- c("grm-mml", "gpcm-mml")
exams <- list(
  ecpe = list(data.ecpe$data[, -1], data.ecpe$q.matrix, c(levels, "3pl-mml", profiles)),
  fraction = list(fraction.subtraction.data, fraction.subtraction.qmatrix, c(levels, profiles)),
  lsat7 = list(expand.table(LSAT7), matrix(1, 5, 1), levels),
  sat12 = list(key2binary(replace(SAT12, SAT12 == 8, NA), key), matrix(1, 32, 1), "3pl-mml"),
  pisa = list(pisa, matrix(1, 26, 1), graded),
  science = list(Science - 1, matrix(1, 4, 1), graded)
)
guessing <- function(x) {
  mirt.model(sprintf("F = 1-%d\nPRIOR = (1-%1$d, g, norm, -1.4, 0.5)", ncol(x)))
}
fits <- list(
  "rasch-mml" = function(x, q) logLik(mirt(x, 1, "Rasch", verbose = FALSE)),
  "2pl-mml" = function(x, q) logLik(mirt(x, 1, "2PL", verbose = FALSE)),
  "3pl-mml" = function(x, q) logLik(mirt(x, guessing(x), "3PL", verbose = FALSE)),
  "grm-mml" = function(x, q) logLik(mirt(x, 1, "graded", verbose = FALSE)),
  "gpcm-mml" = function(x, q) logLik(mirt(x, 1, "gpcm", verbose = FALSE)),
  "dina-mml" = function(x, q) din(x, q, progress = FALSE)$loglike,
  "gdina-mml" = function(x, q) gdina(x, q, progress = FALSE)$loglike
)
cat("dataset,model,peer,peer_seconds,loglik\n")
for (name in names(exams)) {
  x <- exams[[name]][[1]]
  q <- exams[[name]][[2]]
  write.csv(x, file.path(folder, paste0(name, ".csv")), row.names = FALSE, na = "")
  write.csv(cbind(question = colnames(x), q), file.path(folder, paste0(name, "-q.csv")), row.names = FALSE)
  for (fit in exams[[name]][[3]]) {
    times <- numeric(3)
    for (i in 1:3) times[i] <- sum(system.time(loglik <- fits[[fit]](x, q))[1:2])
    peer <- if (fit %in% profiles) "R CDM" else "R mirt"
    cat(name, fit, peer, min(times), sprintf("%.3f\n", as.numeric(loglik)), sep = ",")
  }
}
