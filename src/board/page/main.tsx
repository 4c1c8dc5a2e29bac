import { render } from 'preact';
import { Board, Saved } from './app.tsx';
import { seed } from './data.ts';
import './styles/base.css';
import './styles/parts.css';
import './styles/run.css';
import './styles/step.css';
import './styles/pages.css';

const plain = document.getElementById('plain')!;
const root = document.createElement('div');
plain.before(root);
render('board' in seed ? <Board facts={seed.board} /> : <Saved view={seed.saved} />, root);
plain.remove();
