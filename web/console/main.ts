import {element} from '../lib/dom';

document.body.append(element('h1', '', 'Berth'));
