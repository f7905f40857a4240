# Copy this to .github/workflows/ in a repository that has xs-agv in its package.json, and floors/ and scenarios/.
name: Floor
on: [push, pull_request]
permissions:
  contents: read

jobs:
  scenarios:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: for floor in floors/*.agv; do npx --no -- agv map check "$floor"; done
      - run: npx --no -- agv test scenarios --seeds 3 --junit agv-results.xml
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: agv-failures
          path: |
            agv-results.xml
            agv-failures
