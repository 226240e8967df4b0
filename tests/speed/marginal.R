# Writes the packages' own exams to a folder, and prints the best time of each fit.
suppressMessages({library(mirt); library(CDM)})
folder <- commandArgs(TRUE)[1]
exams <- list(
  ecpe = list(data.ecpe$data[, -1], data.ecpe$q.matrix),
  fraction = list(fraction.subtraction.data, fraction.subtraction.qmatrix),
  lsat7 = list(expand.table(LSAT7), matrix(1, 5, 1))
)
fits <- list(
  "rasch-mml,R mirt" = function(x, q) logLik(mirt(x, 1, "Rasch", verbose = FALSE)),
  "2pl-mml,R mirt" = function(x, q) logLik(mirt(x, 1, "2PL", verbose = FALSE)),
  "dina-mml,R CDM" = function(x, q) din(x, q, progress = FALSE)$loglike,
  "gdina-mml,R CDM" = function(x, q) gdina(x, q, progress = FALSE)$loglike
)
cat("dataset,model,peer,peer_seconds,loglik\n")
for (name in names(exams)) {
  x <- exams[[name]][[1]]
  q <- exams[[name]][[2]]
  write.csv(x, file.path(folder, paste0(name, ".csv")), row.names = FALSE)
  write.csv(cbind(question = colnames(x), q), file.path(folder, paste0(name, "-q.csv")), row.names = FALSE)
  for (fit in head(names(fits), if (name == "lsat7") 2 else 4)) {
    times <- numeric(3)
    for (i in 1:3) times[i] <- system.time(loglik <- fits[[fit]](x, q))[["elapsed"]]
    cat(name, fit, min(times), sprintf("%.3f\n", as.numeric(loglik)), sep = ",")
  }
}
