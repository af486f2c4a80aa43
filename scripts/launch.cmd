@echo off
rem Codex starts the plugin's tools through this file on Windows.
rem python.org's installer puts py on the PATH, and python only if asked. Other Pythons have only python.
rem Standard input and output carry the protocol, so the trial may touch neither.
setlocal
set "program=python"
py -3 -c "import sys; sys.exit(sys.hexversion < 0x03090000)" <nul >nul 2>&1 && set "program=py -3"
%program% "%~dp0codex_council.py" %*
