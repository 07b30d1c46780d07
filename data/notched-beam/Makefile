# The chain, one program at a time. In one command:
#   sara_batch calibrate study.toml record.csv -o results

# A report that is not trusted is kept but backdated, so that every make repeats the reason.
report.html: identified.h5 check.h5
	dlnnet report $^ -o $@ || { touch -c -t 200001010000 $@; exit 3; }

samples.h5: study.toml
	lhs_sample draw $^ -n 2048 --seed 1 -o $@

bundle.h5: study.toml samples.h5
	sara_batch run $^ -o $@

net.h5: bundle.h5
	dlnnet train $^ -o $@

identified.h5: net.h5 record.csv
	dlnnet identify $^ -o $@

check.h5: study.toml identified.h5
	sara_batch run $^ -o $@

.PHONY: clean
clean:
	rm -f samples.h5 bundle.h5 net.h5 identified.h5 check.h5 report.html
