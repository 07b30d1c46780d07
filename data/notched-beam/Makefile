# The chain, one program at a time. In one command:
#   sara_batch calibrate study.toml record.csv -o results

STUDY = study.toml
RECORDS = record.csv

# The report is always rewritten, so that make fails for as long as the result is not trusted.
.PHONY: report.html clean

report.html: identified.h5 check.h5
	dlnnet report identified.h5 check.h5 -o $@

samples.h5: $(STUDY)
	lhs_sample draw $(STUDY) -n 2048 --seed 1 -o $@

bundle.h5: $(STUDY) samples.h5
	sara_batch run $(STUDY) samples.h5 -o $@

net.h5: bundle.h5
	dlnnet train bundle.h5 -o $@

identified.h5: net.h5 $(RECORDS)
	dlnnet identify net.h5 $(RECORDS) -o $@

check.h5: $(STUDY) identified.h5
	sara_batch run $(STUDY) identified.h5 -o $@

clean:
	rm -f samples.h5 bundle.h5 net.h5 identified.h5 check.h5 report.html
