"""Follow a Markdown page here: run its sh and python blocks, and save each yaml block as the config."""

import re
import subprocess
import sys
from pathlib import Path

blocks = re.findall(r"^```(sh|python|yaml)\n(.*?)^```", Path(sys.argv[1]).read_text(encoding="utf-8"), re.M | re.S)
if not blocks:
    sys.exit(f"{sys.argv[1]} has no commands.")
for language, text in blocks:
    if language == "yaml":
        Path("config.yaml").write_text(text, encoding="utf-8")
    else:
        subprocess.run(["bash", "-ec", text] if language == "sh" else ["python", "-c", text], check=True)
