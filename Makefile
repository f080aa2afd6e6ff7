PYTHON ?= python3
BIN := .venv/bin

# Stored outputs come from the synthetic corpus, and progress bars would differ from run to run.
STORED := VCLAB_CORPUS=bundled TQDM_DISABLE=1

.PHONY: demo lab test lint notebooks book book-sample environment

demo: environment
	$(BIN)/vclab demo

lab: environment
	$(BIN)/vclab lab

# Two test processes fill two cores, so BLAS threads would only wait for each other.
test: environment
	$(STORED) OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -n 2 --dist loadfile \
		-m "not (real or oracle or browser or neural or judges or grading or cluster)"

lint: environment
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

book: environment
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[book]"
	$(BIN)/sphinx-build $(BOOK_OPTIONS) --quiet --fail-on-warning -c book -d build/sphinx/doctrees . build/book
	@echo "Open build/book/index.html"

book-sample:
	$(MAKE) book BOOK_OPTIONS="-D widget_sample=1"

# Run the lessons and store their outputs.
notebooks: environment
	$(STORED) $(BIN)/python -m data_scripts.store_outputs notebooks/*.ipynb

environment:
	@$(PYTHON) data_scripts/make_venv.py $(if $(filter file,$(origin PYTHON)),,--named)
