import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const sayso = { target: "http://127.0.0.1:8420", changeOrigin: false };

export default defineConfig({
  plugins: [react()],
  resolve: { alias: { "@": `${import.meta.dirname}/src` } },
  build: {
    outDir: "../src/sayso/api/static",
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      checks: { moduleLevelDirective: false, pluginTimings: false },
      // Names that differ from 0.1's, whose scripts a browser on Windows may have cached as plain text.
      output: { hashCharacters: "hex" },
    },
    license: { fileName: "assets/licenses.md" },
  },
  server: { proxy: { "/api": sayso, "/sign-in": sayso } },
});
