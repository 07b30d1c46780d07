# A report that is not trusted is kept but backdated, so that every make repeats the reason.
report.html: study.toml record.csv
	sara_batch calibrate $^ -o . || { touch -c -t 200001010000 $@; exit 3; }

.PHONY: clean
clean:
	rm -f samples.h5 bundle.h5 net.h5 identified.h5 check.h5 report.html
