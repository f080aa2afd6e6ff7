PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

# Stored outputs come from the synthetic corpus, and progress bars would differ from run to run.
STORED := VCLAB_CORPUS=bundled TQDM_DISABLE=1

.PHONY: demo lab test lint notebooks book

demo: $(INSTALLED)
	$(BIN)/vclab demo

lab: $(INSTALLED)
	$(BIN)/vclab lab

test: $(INSTALLED)
	$(STORED) $(BIN)/pytest --nbval --nbval-current-env --nbval-sanitize-with tests/notebooks/sanitise.cfg \
		 -m "not (real or oracle or browser or neural or judges or grading or cluster)"

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

book: $(INSTALLED)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[book]"
	$(BIN)/sphinx-build --quiet --fail-on-warning -c book -d build/sphinx/doctrees . build/book
	@echo "Open build/book/index.html"

# Run the lessons and store their outputs.
notebooks: $(INSTALLED)
	$(STORED) $(BIN)/python -m data_scripts.store_outputs notebooks/*.ipynb

$(INSTALLED): pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[test,lint]"
	touch $@
