// The slow tests of the package, which `cargo xtask test --full` runs.
import config from '../../playwright.config.js';

export default { ...config, testDir: '.', testMatch: '*.full.js', outputDir: '../../target/playwright-full', workers: 1, timeout: 600_000 };
