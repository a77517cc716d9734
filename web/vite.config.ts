import react from '@vitejs/plugin-react'
import { defineConfig } from 'vite'

export default defineConfig({
  plugins: [react()],
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    // The content security policy allows no data: URLs, so nothing may be inlined.
    assetsInlineLimit: 0,
    // Browsers that have light-dark(), which would otherwise be rewritten.
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    // Inter's licence, like most of the libraries', asks to go along with every copy.
    license: { fileName: 'licenses.txt' },
    // A file of its own, which a browser can keep across our releases.
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: 'react', test: /node_modules[\\/]react-dom/ }] } } },
  },
  server: { proxy: { '/api/': { target: 'http://127.0.0.1:4318' } } },
})
